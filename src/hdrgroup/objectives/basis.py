"""Fingerprints of what a measurement of an objective's criteria rests on."""

from contextlib import suppress

from hdrgroup.config import as_values
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.evaluate import load_eval_config
from hdrgroup.fingerprints import PACKAGE, content_hash, digest
from hdrgroup.objectives import provenance
from hdrgroup.objectives.criteria import locate
from hdrgroup.objectives.goal import load_goal
from hdrgroup.objectives.workspace import Objective

OTHER_CODE = "source"  # no score depends on it, though a command or a script may


def basis(objective: Objective) -> dict[str, str]:
    """By the name that a change goes by. What cannot be read has an empty fingerprint."""
    folders = PACKAGE, objective.scripts, objective.root / "tests"
    found = dict.fromkeys([OTHER_CODE, "code", "settings", "weights"], "")
    with suppress(HdrGroupError, OSError):
        hashes = (content_hash(each) for each in folders if each.is_dir())
        found[OTHER_CODE] = digest(*hashes, provenance.project_source(objective.root))
    with suppress(HdrGroupError, OSError):
        settings, _ = load_eval_config()
        found["settings"] = digest(as_values(settings))
        found["weights"] = content_hash(provenance.weights_file(settings.weights, objective.root))
        for name in dict.fromkeys(score.dataset for score in load_goal(objective).scores):
            found["code"] = found["code"] or provenance.code_of().on_disk()
            found[key := str(name or settings.dataset.folder)] = ""
            found[key] = provenance.data_fingerprint(locate(objective, name, settings))
    return found
