"""Turns what a user typed into an experiment, and an experiment into the start of its record."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hdrgroup.config import as_values, build, compose
from hdrgroup.datasets.manifest import MANIFEST
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluate import Counting, EvalSettings, uncounted
from hdrgroup.evaluation.gates import WHOLE, Gate, read_gates
from hdrgroup.fingerprints import content_hash, named_files
from hdrgroup.grouping.device import select
from hdrgroup.objectives import provenance
from hdrgroup.objectives.criteria import gates_by_dataset
from hdrgroup.objectives.records import Record
from hdrgroup.objectives.workspace import Objective


@dataclass(frozen=True)
class Experiment:
    """An evaluation or a script. It pickles, so another process can carry it out."""

    arguments: tuple[str, ...]
    settings: EvalSettings
    config: dict[str, Any]  # the settings as plain values, and any keys that a script added
    gates: dict[Path, tuple[Gate, ...]]  # for each data set
    script: Path | None = None
    whole_only: bool = False


def is_override(word: str) -> bool:
    # Here and below, `os.path` is used as pathlib raises on a word too long to name a file.
    return (word.startswith("~") or "=" in word) and not os.path.exists(word)  # noqa: PTH110


def plan(
    objective: Objective,
    words: Sequence[str],
    *,
    whole_only: bool = False,
    counting: Counting = uncounted,
) -> Experiment:
    """From an optional script, then data sets and overrides. Paths start at the current folder."""
    script = None
    if words and words[0].endswith(".py") and not is_override(words[0]):
        script, words = _find_script(objective, words[0]), words[1:]
    overrides = [word for word in words if is_override(word) and not word.startswith("-")]
    others = [word for word in words if word not in overrides]

    values = compose("eval", overrides)
    configured = read_gates(values.pop("gates", {}))
    added = {key for key in values if key not in EvalSettings.__dataclass_fields__}
    own = {key: values.pop(key) for key in sorted(added)} if script else {}
    settings = build(EvalSettings, values)

    gates: dict[Path, tuple[Gate, ...]]
    if script:
        gates = {Path(word): () for word in others if os.path.isfile(f"{word}/{MANIFEST}")}  # noqa: PTH113
    else:
        folders = [Path(word) for word in others]
        gates = gates_by_dataset(objective, settings, configured, folders, counting=counting)
    if whole_only:
        gates = {f: tuple(gate for gate in gates[f] if gate.split == WHOLE) for f in gates}
        settings = replace(settings, splits=replace(settings.splits, percents=()))
    config = as_values(settings) | own
    return Experiment(tuple(words), settings, config, gates, script, whole_only)


def describe(
    objective: Objective, experiment: Experiment, hypothesis: str, like: Record | None = None
) -> Record:
    """Its record, before it starts. `like` is a record known to have the same code and data."""
    if not hypothesis.strip():
        raise HdrGroupError("the hypothesis is empty: say what you expect, and why")
    settings, script = experiment.settings, experiment.script
    weights = provenance.weights_file(settings.weights)
    if not weights.is_file():
        raise HdrGroupError(f"there are no weights at {weights}: `hdrgroup train` makes some")
    inputs = [Path(word) for word in experiment.arguments if os.path.isfile(word)]  # noqa: PTH113
    inputs = [*provenance.with_helpers(script), *inputs] if script else []
    inputs += named_files([experiment.config[stage] for stage in ("embedding", "pairs", "cluster")])
    record = Record(
        hypothesis=hypothesis,
        script=script.as_posix() if script else None,
        arguments=experiment.arguments,
        device=select(settings.device, settings.workers).kind,
        code=like.code if like else provenance.code_of(script).running(),
        weights=content_hash(weights),
        data=(
            like.data
            if like
            else {each.as_posix(): provenance.data_fingerprint(each) for each in experiment.gates}
        ),
        files={path.as_posix(): content_hash(path) for path in inputs},
        config=experiment.config,
    )
    return replace(record, key=_key(experiment, record))


def _key(experiment: Experiment, record: Record) -> str:
    """The device and the weights count for what they are, however they were named."""
    parts = [
        record.config | {"device": record.device, "weights": record.weights},
        [record.code, record.data, record.files, record.script],
        record.arguments if record.script else repr(sorted(experiment.gates.items())),
    ]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


def _find_script(objective: Objective, name: str) -> Path:
    home = objective.scripts.resolve()
    for path in (objective.folder / name, objective.scripts / name, Path(name)):
        if path.is_file() and path.resolve().is_relative_to(home):
            return objective.scripts / path.resolve().relative_to(home)
    raise HdrGroupError(f"{name} is not in {objective.scripts}: an objective's scripts go there")
