import json
import subprocess
import sys
from pathlib import Path

import pytest

from hdrgroup.config import load_settings
from hdrgroup.datasets.seal import count_uses
from hdrgroup.grouping.weights import load_weights
from hdrgroup.objectives import shipping

STRICT = "cluster.threshold=0.999999999999"
DATA = Path("data/rooms")


@pytest.fixture
def checkout(project, monkeypatch):
    """A copy of the code, into which this process promotes."""
    project.copy_code()
    monkeypatch.setattr(shipping, "CONFIGS", project.root / "configs")
    weights = project.root / "src/hdrgroup/grouping/weights.safetensors"
    monkeypatch.setattr(shipping, "SHIPPED_WEIGHTS", weights)
    return project


def test_a_promotion_changes_what_the_solution_does(project):
    project.copy_code()
    project("data", "seal", str(DATA), "--share", "0.3")
    config = Path("configs/cluster/default.yaml")
    config.write_text("# Too strict\nthreshold: 0.999999999999  # a probability\n")
    project.git("commit", "-am", "Weaken the clustering")
    weights = project.objective.artifacts / "new.safetensors"
    models = load_weights()
    models.confidence.layers[-1] += 0.1
    models.save(weights)

    def groups():
        folders = "--input-dir", DATA / "images", "--output-dir", "data/out"
        subprocess.run([sys.executable, "solution.py", *folders], check=True, capture_output=True)
        return len({row.split(",")[1] for row in Path("data/out/predictions.csv").open()})

    split = groups()
    settings = "cluster.threshold=0.5", "+cluster.rivals=5", f"weights={weights}", "workers=1"
    project.process("run", "idea", *settings, "--whole-only", "--no-page", "--hypothesis=h")
    assert "Sealed part of data/rooms" in project.process("promote", "idea", "last")
    assert groups() < split
    assert config.read_text() == "# Too strict\nthreshold: 0.5  # a probability\nrivals: 5\n"
    assert Path("src/hdrgroup/grouping/weights.safetensors").read_bytes() == weights.read_bytes()
    assert len(project.git("diff", "--name-only").split()) == 2
    (kept,) = project.objective.artifacts.glob("promotions/*/replaced/configs/cluster/*")
    assert "0.999999999999" in kept.read_text()
    assert (project.records()[0].verdict, count_uses(DATA)) == ("kept", 2)


def test_a_run_that_is_worse_when_sealed_is_refused(checkout):
    checkout("data", "seal", str(DATA), "--share", "0.3", "--max-uses", "2")
    checkout.evaluate(STRICT)
    for _ in range(2):  # the second refusal spends nothing
        assert "worse on the sealed part" in checkout("promote", "idea", "last", status=2)
    assert (checkout.records()[0].verdict, count_uses(DATA)) == ("rejected", 2)
    checkout.evaluate("cluster.rivals=5")
    assert "seal fresh data" in checkout("promote", "idea", "last", status=2)
    assert not checkout.git("diff")


def test_a_score_that_the_cpu_cannot_match_is_refused(checkout):
    runs = checkout.objective.artifacts / "runs"
    good, bad = checkout.evaluate(), checkout.evaluate(STRICT)
    claimed = json.loads((runs / good["id"] / "run.json").read_text()) | {"id": bad["id"]}
    (runs / bad["id"] / "run.json").write_text(json.dumps(claimed))
    assert "but the CPU gives" in checkout("promote", "idea", bad["id"], status=2)
    assert not checkout.git("diff")


def test_with_nothing_sealed_it_warns(checkout):
    checkout.evaluate("cluster.threshold=1e-5")
    assert "no data set is sealed" in checkout("promote", "idea", "last")
    assert load_settings(configs=shipping.CONFIGS).cluster.threshold == 1e-5


def test_only_a_fresh_evaluation_of_this_checkout_is_promoted(project):
    project.evaluate("cluster.rivals=5")
    assert "outside this project" in project("promote", "idea", "last", status=2)
    project("data", "seal", str(DATA))
    assert "stale (data/rooms changed)" in project("promote", "idea", "last", status=2)
    project("run", "idea", project.script(""), "--hypothesis=h")
    assert "is a script's" in project("promote", "idea", "last", status=2)


def test_another_option_is_promoted_by_its_own_file(checkout):
    checkout.evaluate("embedding=edges", "pairs=colour", "pairs.steady_shift=0.2")
    checkout("promote", "idea", "last")
    settings = load_settings(configs=shipping.CONFIGS)
    assert (settings.embedding.kind, settings.pairs.kind) == ("edges", "colour")
    assert settings.pairs.steady_shift == 0.2
    changed = checkout.git("diff", "--name-only").split()
    assert changed == ["configs/config.yaml", "configs/pairs/colour.yaml"]
