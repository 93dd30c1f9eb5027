"""One round with scripted agents, on a copy of this checkout and the real pipeline.

    hdrgroup data render data/hard --hard --groups 400 --seed 1006
    hdrgroup data render data/fit --hard --groups 400 --seed 1
    hdrgroup run verdicts scripts/round.py data/hard data/fit --hypothesis TEXT

The copy starts from weights fitted on 40 ordinary groups, so that a refit has something to gain
however good the shipped ones are.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hdrgroup.git import git
from hdrgroup.objectives import script
from hdrgroup.processes import HDRGROUP

CLUSTERER = "src/hdrgroup/grouping/cluster/agglomerative.py"
WEIGHTS = "src/hdrgroup/grouping/weights.safetensors"
RETRAIN = f"""
hdrgroup train data/fit --from shipped --out data/new.safetensors training.thinnings=0
cp data/new.safetensors {WEIGHTS}
"""
SIMPLIFY = f"""
sed -e '/^    are_large = /d' -e 's/(best | .*)\\.all(1)/best.all(1)/' {CLUSTERER} > new
mv new {CLUSTERER}
"""
NUDGE = """
sed 's/^threshold: 0.5 /threshold: 0.51 /' configs/cluster/default.yaml > new
mv new configs/cluster/default.yaml
"""
IDEAS = {  # each with its worker's commands, and the outcome that is expected
    "retrained_kept": ("Fine-tune on hard rooms", RETRAIN, "kept"),
    "simplified_kept": ("Large groups need no rule of their own", SIMPLIFY, "kept"),
    "harmless_inconclusive": ("Raise the threshold to 0.51", NUDGE, "inconclusive"),
}


def hdrgroup(*words: str) -> str:
    done = subprocess.run([*HDRGROUP, *words], cwd=project, stdout=subprocess.PIPE, text=True)
    print(done.stdout, flush=True)
    return done.stdout


ideas = script.outputs().absolute() / "ideas.json"
ideas.write_text(json.dumps({text: commands for text, commands, _ in IDEAS.values()}))
agents = f"{sys.executable} {Path(__file__).absolute().with_name('agents.py')} {ideas}"
with tempfile.TemporaryDirectory() as scratch:
    project, os.environ["HDRGROUP_STATE"] = Path(scratch, "project"), f"{scratch}/state"
    for name in ("src", "configs", "tests", "docs"):
        shutil.copytree(name, project / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".gitignore", "pyproject.toml", "solution.py"):
        shutil.copy(name, project)
    (project / "data").mkdir()
    for name, folder in zip(("scored", "fit"), script.datasets(), strict=True):
        (project / "data" / name).symlink_to(folder.resolve())
    hdrgroup("data", "render", "data/few", "--groups=40", "--seed=1")
    quick = "training.embedding_steps=0", "training.steps=500", "training.folds=2"
    hdrgroup("train", "data/few", "--out=data/few.safetensors", *quick)
    shutil.copy(project / "data/few.safetensors", project / WEIGHTS)
    (project / "configs/splits/default.yaml").write_text("percents: []\ndraws: 2\nseed: 0\n")
    hdrgroup("objective", "new", "trial", "--data=data/scored", "--goal=Miss no hard room.")
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(project, *words)

    began, turns = time.monotonic(), len(IDEAS) + 3  # with the planner, triage and synthesis
    settings = ["judges=[]", f"budgets.turns={turns}", "rounds.review=false"]
    settings += [
        "rounds.research=false",
        "rounds.tests=python -m pytest -xq tests/grouping/test_changes.py",
    ]
    hdrgroup(
        "goal", "run", "trial", "--rounds", *settings, "--agent=command", f"--command={agents}"
    )
    script.report(round_seconds=time.monotonic() - began)
    (round_,) = json.loads(hdrgroup("goal", "status", "trial", "--json"))["rounds"]
    hdrgroup("objective", "report", "trial")
    shutil.copy(project / "objectives/trial/artifacts/report.html", script.outputs())

found = {each["hypothesis"]: each for each in round_["candidates"]}
script.report(**{key: found[text]["stage"] == stage for key, (text, _, stage) in IDEAS.items()})
for key, (text, _, _) in IDEAS.items():
    for gain in found[text]["gains"]:
        figures = {"before": gain["before"], "after": gain["after"], "loss": gain["loss"]["change"]}
        script.report(**{f"{key.split('_')[0]}.{name}": figures[name] for name in figures})
