#!/usr/bin/env bash
# Writes the files that test_release.py opens, with a release's own code:
#   tests/release/record.sh COMMIT
# An archive is made once for each release, and never again.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
python=$here/../../.venv/bin/python
work=/tmp/hdrgroup-release
mkdir "$work" "$work/project" && trap 'rm -rf "$work"' EXIT
git -C "$here/../.." archive "$1" src configs .gitignore | tar -x -C "$work/project"
cd "$work/project"
export PYTHONPATH=$PWD/src HDRGROUP_STATE=$work/state HDRGROUP_CACHE=$work/cache
hdrgroup() { "$python" -m hdrgroup "$@"; }
git() { command git -c user.name=A -c user.email=a@example.com "$@"; }

# Small copies of rendered rooms, so that the archive stays small.
hdrgroup data render data/rooms --groups 12 --seed 9002
"$python" - <<'PY'
from pathlib import Path
from PIL import Image

for path in Path("data/rooms/images").iterdir():
    with Image.open(path) as image:
        image.reduce(4).save(path, quality=70)
PY
cp -r data/rooms data/sealed && hdrgroup data seal data/sealed --share 0.3

hdrgroup objective new idea --data data/rooms --goal "Group them well."
sed -i '/^- random[248]0/d; s/^- random10.*/- whole: score >= 50%/' objectives/idea/goal.md
git init -q && git add . && git commit -qm Start
cat > objectives/idea/scripts/probe.py <<'PY'
import hdrgroup.grouping
import mlx.core as mx
from hdrgroup.grouping.device import select
from hdrgroup.objectives import script

device = select(script.settings().device)
size = script.config()["size"]
product = mx.ones((size, size)) @ mx.ones((size, size))
mx.save(str(script.outputs() / "product.npy"), product)
script.report(total=product.sum().item(), sets=len(script.datasets()))
script.report(rivals=script.settings().cluster.rivals, sum=sum(device.map(abs, [-1, -2])))
PY
hdrgroup train data/rooms --out objectives/idea/artifacts/small.safetensors training.folds=2 \
    training.steps=300 training.embedding_steps=20 training.members=1 training.width=8
quick=(splits.draws=2 --no-page)
hdrgroup run idea "${quick[@]}" --hypothesis "the start"
hdrgroup run idea "${quick[@]}" cluster.threshold=0.999999999 --hypothesis "stricter"
hdrgroup verdict idea last rejected "it splits brackets"
hdrgroup run idea "${quick[@]}" weights=objectives/idea/artifacts/small.safetensors --hypothesis "own weights"
hdrgroup run idea scripts/probe.py data/rooms +size=3 cluster.rivals=6 --hypothesis "a script" --detach
hdrgroup wait idea
hdrgroup sweep idea cluster.rivals=2,3 --no-prune
hdrgroup eval --objective idea "${quick[@]}" embedding=edges
hdrgroup objective status idea --measure || true
hdrgroup run idea "${quick[@]}" cluster.witnesses=2 --hypothesis "fewer witnesses"
hdrgroup promote idea last --sealed data/sealed

offline=('judges=[]' budgets.egress_mb=1000000 --agent command)
mkdir ../other && cd ../other
hdrgroup goal run "Make two files" --check 'test -e one -a -e two' "${offline[@]}" budgets.turns=1 \
    --command 'test -e one && touch two; touch one' || true
cd ../project
git add . && git commit -qm Work
hdrgroup goal run idea --rounds "${offline[@]}" --check 'test -e never' rounds.patience=1 rounds.tests=pwd \
    --command 'case $HDRGROUP_ROLE in
planner) echo "{\"hypotheses\": [{\"hypothesis\": \"Add a note\"}]}" ;;
worker) echo note > note ;;
triage) echo "{\"comparison\": \"Compared.\"}" ;;
synthesis) echo "{\"state\": \"# State\"}" ;;
esac' || true

hdrgroup group data/rooms/images --out shoot.csv
"$python" - <<'PY'
import csv

rows = list(csv.DictReader(open("shoot.csv", newline="")))
with open("shoot.csv", "w", newline="") as file:
    writer = csv.DictWriter(file, list(rows[0]))
    writer.writeheader()
    writer.writerows(row | {"review": "confirmed" * (row["group_id"] == "1")} for row in rows)
PY
hdrgroup export shoot.csv exported --hard-link

# What the release offered, and what it answered.
cp src/hdrgroup/grouping/weights.safetensors shipped.safetensors
"$python" - <<'PY'
import argparse, importlib, json
from pathlib import Path

import hdrgroup
from hdrgroup.cli import COMMANDS
from hdrgroup.config import compose


def flags(module):
    parser = argparse.ArgumentParser()
    importlib.import_module(module).add_arguments(parser)
    return sorted(parser._option_string_actions)


def keys(values, prefix=""):
    flat = {}
    for name, value in values.items():
        flat |= keys(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return flat


photos = sorted(Path("data/rooms/images").iterdir())
offered = {
    "flags": {name: flags(module) for name, (module, _) in COMMANDS.items()},
    "keys": {name: keys(compose(name)) for name in ("eval", "train", "group", "goal", "work")},
    "groups": {
        weights: sorted(hdrgroup.group_images(photos, [f"weights={weights}"]))
        for weights in ("shipped.safetensors", "objectives/idea/artifacts/small.safetensors")
    },
}
Path("offered.json").write_text(json.dumps(offered, indent=1))
PY
hdrgroup runs idea --json > runs.json

rm -rf src .git
find . -name report.html -o -name sheets -o -name plots.png | xargs rm -rf
rm -rf "$(ls -d ../state/goals/* | tail -1)/snapshots" # the rounds', which hold all of the source
cd "$work" && tar --owner=0 --group=0 --numeric-owner -cJf "$here/$1.tar.xz" project other state
