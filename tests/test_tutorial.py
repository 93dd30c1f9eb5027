"""The commands of docs/tutorial.md, in a copy of the project."""

import re
import shutil
import subprocess
from pathlib import Path

from hdrgroup.processes import child_environment

ROOT = Path(__file__).parents[1]


def test_it_ends_in_a_promoted_experiment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("src", "configs"):
        shutil.copytree(ROOT / name, name)
    for name in (".gitignore", "solution.py", "requirements.txt", "Dockerfile", ".dockerignore"):
        shutil.copy(ROOT / name, ".")
    page = (ROOT / "docs/tutorial.md").read_text()
    script = "git init -q; git add .\n" + "".join(re.findall(r"(?ms)^```sh\n(.*?)^```", page))
    script = re.sub(r"--groups \d+", "--groups 20", script)  # the same steps, sooner
    script = script.replace("FIRST_RUN", "$(ls objectives/first/artifacts/runs | head -1)")
    environment = child_environment() | {"PYTHONPATH": str(tmp_path / "src")}
    done = subprocess.run(["sh", "-ec", script], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Promoted" in done.stdout and "+witnesses: 2" in done.stdout
