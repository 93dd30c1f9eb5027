"""The command that repeats a recorded run."""

import json
import shlex
from dataclasses import replace

from hdrgroup.config import build, is_override
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.evaluate import EvalSettings, load_eval_config
from hdrgroup.ids import TAIL
from hdrgroup.objectives import shipping
from hdrgroup.objectives.fitting import is_of_training
from hdrgroup.objectives.records import Record


def repeat_command(slug: str, record: Record) -> str:
    """For a finished script, or evaluation of our pipeline. Empty if `configs/` now forbids it."""
    command = ["hdrgroup", "run", slug]
    flags = ["--again", "--hypothesis", f"Repeat {record.id[-TAIL:]}"]
    if record.script:
        return shlex.join([*command, *flags, "--", record.script, *record.arguments])
    if not any(name.endswith(".mean") for name in record.metrics):  # it made no draws
        flags.append("--whole-only")
    if fit := record.fit:
        flags += [f"--train={folder}" for folder in fit.data]
        flags += [f"--from={fit.start or 'shipped'}"] if fit.tuned else []
    typed = [*filter(is_override, record.arguments)]
    try:
        return shlex.join([*command, *record.data, *typed, *_restoring(record, typed), *flags])
    except (HdrGroupError, OSError):
        return ""


def _restoring(record: Record, typed: list[str]) -> list[str]:
    """Overrides for the settings that the run took from `configs/`, where they have changed."""
    typed = [word for word in typed if not is_of_training(word)]
    now, _ = load_eval_config(typed)
    then = replace(build(EvalSettings, record.config), weights=now.weights)
    words = [f"{key}={json.dumps(old)}" for key, (_, old) in shipping.changes(now, then).items()]
    load_eval_config([*typed, *words])  # which fails if a stage has another option by now
    return words
