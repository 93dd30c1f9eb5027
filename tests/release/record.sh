#!/usr/bin/env bash
# Writes the files that the tests here open, with a release's own code:
#   tests/release/record.sh COMMIT
# An archive is made once for each release, and never again. This script follows the latest.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
python=$here/../../.venv/bin/python
work=/tmp/hdrgroup-release
mkdir "$work" "$work/project" && trap 'rm -rf "$work" "$work.kept"' EXIT
git -C "$here/../.." archive "$1" src configs .gitignore docs/extending.md | tar -x -C "$work/project"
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
hdrgroup goal add "Keep the first" --check 'test -e one'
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

# Records of version 2, a measured metric, a stop hook's count, and a prepared set.
hdrgroup objective new more --data data/rooms --goal "Hold the line."
sed -i '/^- random[248]0/d; s|^- random10.*|- metric: total <= 1 from scripts/probe.py +size=2|' \
    objectives/more/goal.md
cp objectives/idea/scripts/probe.py objectives/more/scripts
echo 'def group_images(paths): return [[str(path).split("/")[-1]] for path in paths]' > loners.py
hdrgroup run more data/rooms --whole-only --no-page --solution loners.py --hypothesis "a rival"
hdrgroup run more data/rooms --whole-only --no-page pairs=colour --hypothesis "colour"
hdrgroup verdict more last inconclusive "too few groups"
echo '{"session_id": "s", "hook_event_name": "Stop"}' | hdrgroup hook answer claude more --refusals 1
hdrgroup data prepare data/rooms data/prepared --groups 1

# An audit with one finding accepted and one rejected, and a review's labels.
cp -r data/rooms data/audited
"$python" - <<'PY'
import csv, json, shutil
from pathlib import Path

from hdrgroup.audit.search import audit
from hdrgroup.audit.state import AuditState
from hdrgroup.grouping import Settings, Watcher
from hdrgroup.shoots.review.state import ReviewState

folder = Path("data/audited")
rows = list(csv.DictReader(open(folder / "public_manifest.csv", newline="")))
ids = [row["group_id"] for row in rows]
a, b, c, d = sorted(sorted(set(ids)), key=ids.count)[-4:]
lines = [f"{ {b: a, d: c}.get(group, group)},{row['filename']}" for group, row in zip(ids, rows)]
(folder / "public_manifest.csv").write_text("\n".join(["group_id,filename", *lines, ""]))
shutil.copytree(folder, "data/mislabelled")
state = AuditState(folder, audit(folder, Settings(), Watcher()).findings)
page = state.describe()
verdicts = {finding: "rejected" if rank else "accepted" for rank, finding in enumerate(page["findings"])}
strips = [vars(strip) | {"review": verdicts[strip.finding]} for strip in page["groups"]]
state.save(json.dumps({"revision": page["revision"], "groups": strips}).encode())
ReviewState(Path("shoot.csv"), None).finish()
PY

# What the release offered, and what it answered.
"$python" - <<'PY'
import argparse, contextlib, dataclasses, importlib, inspect, io, json, pkgutil, shutil
from pathlib import Path

import hdrgroup
from hdrgroup.cli import COMMANDS, main
from hdrgroup import config
from hdrgroup.grouping.weights import load_weights

# The shipped models, without the kept rows and the photos' hashes that are most of the file.
shipped = load_weights()
bare = {part: dataclasses.replace(getattr(shipped, part), examples=None) for part in ("pair", "merge")}
dataclasses.replace(shipped, fitted_on=shipped.fitted_on[:0], **bare).save(Path("shipped.safetensors"))

first, second = (path.parent.name for path in sorted(Path().glob("objectives/idea/*/runs/*/run.json"))[:2])
QUESTIONS = [
    "score shoot.csv data/rooms",
    "eval data/rooms --no-page --out out splits.draws=2",
    f"compare {first} {second}",
    "run idea --whole-only --no-page --hypothesis h",
    "runs idea",
    "sweep idea cluster.rivals=2,3 --no-prune",
    "wait idea",
    "objective list",
    "objective status idea",
    "goal status idea",
    "data audit data/mislabelled",
    "bench data/prepared",
]
NAMES = {
    "hdrgroup": "group_images group_with_confidence load_tables Agent needs_goals",
    "hdrgroup.tables": "Tables",
    "hdrgroup.datasets.synthetic": "render simulate",
    "hdrgroup.objectives.script": "settings config datasets tables outputs report",
    "hdrgroup.grouping.arrays": "namespace ranks_within",
    "hdrgroup.grouping.photos": "Frames",
    "hdrgroup.grouping.photos.read": "View",
    "hdrgroup.grouping.embed": "Embedding Network",
    "hdrgroup.grouping.pairs": "Statistics",
    "hdrgroup.grouping.pairs.statistics": "Grey",
    "hdrgroup.grouping.pairs.comparison": "Comparison",
    "hdrgroup.grouping.cluster": "Clusterer Clustering Decisions",
    "hdrgroup.grouping.cluster.graph": "Graph",
}


def members(name):
    value = pkgutil.resolve_name(name)
    fields = getattr(value, "__dataclass_fields__", ())
    names = {*fields, *dir(value)} if inspect.isclass(value) else ()
    return sorted(each for each in names if not each.startswith("_"))


def answer(question):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        main([*question.split(), "--json"])
    return outline(json.loads(printed.getvalue()))


def outline(value):
    """Its keys at every depth, with no values. A list has those of its first item."""
    if isinstance(value, dict):
        return {key: outline(inner) for key, inner in value.items()}
    return [*map(outline, value[:1])] if isinstance(value, list) else None


def flags(module):
    parser = argparse.ArgumentParser()
    importlib.import_module(module).add_arguments(parser)
    return sorted(parser._option_string_actions)


def keys(values, prefix=""):
    flat = {}
    for name, value in values.items():
        flat |= keys(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return flat


def compose(name, overrides=()):
    if "settings" not in COMMANDS:  # the first two releases had every key in configs/
        return config.compose(name, overrides)
    from hdrgroup.cli import settings

    found = {"executor.": config.take_executor([])[0]} if name == "work" else settings.LOADERS[name](overrides)
    values = {prefix[:-1]: config.as_values(each) for prefix, each in found.items()}
    return values.pop("", {}) | values


photos = sorted(Path("data/rooms/images").iterdir())
offered = {
    "flags": {name: flags(module) for name, (module, _) in COMMANDS.items()},
    "keys": {name: keys(compose(name)) for name in ("eval", "train", "group", "goal", "work")},
    "options": {
        option: keys(compose("eval", [option])[option.split("=")[0]], option.split("=")[0] + ".")
        for stage in ("embedding", "neighbours", "pairs", "cluster")
        for option in sorted(f"{stage}={path.stem}" for path in Path("configs", stage).iterdir())
    },
    "names": {
        name: {"members": members(name), "parameters": [*inspect.signature(pkgutil.resolve_name(name)).parameters]}
        for module, names in NAMES.items()
        for name in (f"{module}:{each}" for each in names.split())
    },
    "groups": {
        weights: sorted(hdrgroup.group_images(photos, [f"weights={weights}"]))
        for weights in ("shipped.safetensors", "objectives/idea/artifacts/small.safetensors")
    },
}
# The questions change the project and its state, so they are put to a copy.
shutil.copytree("..", "../../hdrgroup-release.kept", symlinks=True)
offered["answers"] = {question: answer(question) for question in QUESTIONS}
Path("../../hdrgroup-release.kept/project/offered.json").write_text(json.dumps(offered, indent=1))
PY
cd / && rm -rf "$work" && mv "$work.kept" "$work" && cd "$work/project"
hdrgroup runs idea --json > runs.json

rm -rf src .git
find . -name report.html -o -name sheets -o -name plots.png | xargs rm -rf
rm -rf "$(ls -d ../state/goals/* | tail -1)/snapshots" # the rounds', which hold all of the source
cd "$work" && tar --owner=0 --group=0 --numeric-owner -cJf "$here/$1.tar.xz" project other state
