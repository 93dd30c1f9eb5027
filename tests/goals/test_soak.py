import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap, for a small disk")
def test_a_short_soak_ends_rightly():
    soak = sys.executable, Path(__file__).with_name("soak.py"), "12", "--rate", "0.2"
    found = json.loads(subprocess.check_output(soak, timeout=300))
    assert (found["state"], found["count"]) == ("satisfied", 12) and "sound" in found["ledger"]
    assert {"harness_killed", "waits_for_room", "agent_killed"} <= found["faults"].keys()
