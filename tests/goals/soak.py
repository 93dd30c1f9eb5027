"""`python tests/goals/soak.py TURNS [--seed N] [--rate R]`: a long goal run, with faults at random.

The agent is a script that speaks as Claude Code does, and adds one to a count in each turn. The
project and the run's state lie on a disk of 64 MB, which bubblewrap makes. It prints its figures.
"""

import argparse
import contextlib
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

import psutil

HDRGROUP = sys.executable, "-m", "hdrgroup"
SETTINGS = "retry_seconds=0.01", "patience=9999", "budgets.turns=9999", "budgets.egress_mb=1e9"
AGENT = r"""
cat > /dev/null; echo >> $OUT/calls; CALL=$(wc -l < $OUT/calls)
ID=$(echo "$*" | sed -n 's/.*--resume=\([0-9]*\).*/\1/p'); ID=${ID:-$CALL}
end() { echo '{"type": "result", "is_error": '$1', "result": "'$2'"}'; exit; }
echo '{"type": "system", "subtype": "init", "session_id": "'$ID'"}'
FAULT=$(sed -n ${CALL}p $OUT/plan); [ -e $OUT/full-$ID ] && FAULT=resumed_a_full_one
echo $FAULT >> $OUT/faults
case $FAULT in
  limit) end true "API Error: Request rejected (429)";;
  overload) end true "API Error: 529 Overloaded";;
  offline) end true "API Error: Connection error.";;
  context|resumed_a_full_one) touch $OUT/full-$ID; end true "Prompt is too long";;
  agent_killed) kill -9 $$;;
esac
echo $(($(cat count) + 1)) > next && mv next count; end false Counted.
"""
FAULTS = "limit", "overload", "offline", "context", "agent_killed"
NOTICED = threading.Event()


def hdrgroup(*words):
    return subprocess.run([*HDRGROUP, *words], capture_output=True, text=True, check=True).stdout


def fill(disk, seconds):
    """Until the run has noticed, and for these seconds more."""
    NOTICED.clear()
    with contextlib.suppress(OSError), (disk / "ballast").open("wb", buffering=0) as ballast:
        while True:
            ballast.write(bytes(2**16))
    NOTICED.wait(10)
    time.sleep(seconds)
    (disk / "ballast").unlink(missing_ok=True)


def soak(turns, chance, rate, disk, out):
    (disk / "project").mkdir()
    os.chdir(disk / "project")
    os.environ |= {"HDRGROUP_STATE": f"{disk}/state", "HDRGROUP_CACHE": f"{out}/cache"}
    os.environ["OUT"] = str(out)
    plan = (chance.choice(FAULTS) if chance.random() < 0.3 else "" for _ in range(9 * turns))
    (out / "plan").write_text("\n".join(plan))
    (out / "agent").write_text(AGENT)
    Path("count").write_text("0")
    hdrgroup("objective", "new", "soak", "--goal=Count.", f"--check=test $(cat count) -ge {turns}")
    words = "run", "soak", *SETTINGS, "--agent=claude", f"--command=sh {out}/agent"
    seen, samples, status, timer = Counter(), [], None, None
    while status != 0:
        with subprocess.Popen(
            [*HDRGROUP, "goal", *words], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as harness:
            process, before = psutil.Process(harness.pid), None
            for line in harness.stdout:
                if "waiting for room" in line:
                    seen["waits_for_room"] += 1
                    NOTICED.set()
                if not line.startswith("Turn "):
                    continue
                with contextlib.suppress(psutil.Error):
                    now = time.monotonic(), sum(process.cpu_times()[:4])
                    rss = process.memory_info().rss
                    samples += [(now[0] - before[0], now[1] - before[1], rss)] if before else []
                    before = now
                if not (timer and timer.is_alive()) and chance.random() < 2 * rate:
                    kill = seen["harness_killed"] < seen["disk_filled"]
                    seen["harness_killed" if kill else "disk_filled"] += 1
                    fault = (harness.kill,) if kill else (fill, [disk, chance.uniform(0, 1.5)])
                    (timer := threading.Timer(chance.uniform(0, 0.1), *fault)).start()
        status, words = harness.returncode, ("resume",)
        assert status in (0, -9), line
    if timer:
        NOTICED.set()
        timer.join()

    def figures(part):
        wall, cpu, rss = zip(*part, strict=True)
        times = {"wall_ms": statistics.median(wall), "cpu_ms": statistics.mean(cpu)}
        return {name: round(1000 * times[name]) for name in times} | {
            "mb": round(max(rss) / 1e6, 1)
        }

    state, fifth = json.loads(hdrgroup("goal", "status", "--json")), max(1, len(samples) // 5)
    return {
        "state": state["state"],
        "count": int(Path("count").read_text()),
        "turns": state["turn"],
        "ledger": hdrgroup("goal", "verify").split(": ")[-1].strip(),
        "faults": seen + Counter((out / "faults").read_text().split()),
        "by_fifth": [figures(part) for n in range(5) if (part := samples[n * fifth :][:fifth])],
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("turns", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rate", type=float, default=0.03, help="of kills and of full disks")
    parser.add_argument("--within", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if out := args.within:
        print(json.dumps(soak(args.turns, random.Random(args.seed), args.rate, out / "disk", out)))
        sys.exit()
    with tempfile.TemporaryDirectory() as out:
        view = "--dev-bind", "/", "/", "--size", str(64 * 2**20), "--tmpfs", f"{out}/disk"
        again = sys.executable, *sys.argv, "--within", out
        sys.exit(subprocess.call(["bwrap", "--unshare-net", "--die-with-parent", *view, *again]))
