"""`hdrgroup runs`: rank an objective's experiments, and say which are stale."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict

from hdrgroup.cli.console import add_flag, add_json, at_least
from hdrgroup.config import is_override
from hdrgroup.errors import HdrGroupError
from hdrgroup.objectives.jobs import live_jobs
from hdrgroup.objectives.records import Record, load_records, rank
from hdrgroup.objectives.run_notes import figure, run_notes
from hdrgroup.objectives.staleness import staleness
from hdrgroup.objectives.workspace import open_objective

SHOWN_METRICS = 6  # of a script's


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("slug", metavar="SLUG", help="the objective")
    parser.add_argument("--by", default="score", metavar="METRIC", help="default: %(default)s")
    add_flag(parser, "--lowest", "a lower value is better")
    parser.add_argument(
        "--trials",
        type=at_least(0),
        default=3,
        metavar="N",
        help="list this many of each sweep's best trials (default: %(default)s)",
    )
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    objective = open_objective(args.slug)
    records = load_records(objective)
    metrics = dict.fromkeys(["score", *(name for record in records for name in record.metrics)])
    if args.by not in metrics:
        raise HdrGroupError(f"no run has the metric {args.by}: choose from {', '.join(metrics)}")
    stale = staleness(objective, records)
    ranked = rank(records, stale, args.by, args.lowest)
    if args.json:
        listing = [asdict(record) | {"stale": stale[record.id]} for record in ranked]
        print(json.dumps({"version": 1, "runs": listing}))
        return

    sections: dict[str, list[Record]] = {}  # figures compare only on the same data
    listed: dict[str | None, int] = {}
    for record in ranked:
        listed[record.sweep] = listed.get(record.sweep, 0) + 1
        if not record.sweep or record.verdict or listed[record.sweep] <= args.trials:
            on = (
                f" on {'the sealed part of ' * record.sealed}{', '.join(sorted(record.data))}"
                if record.data
                else ""
            )
            sections.setdefault(f"{record.script or 'Evaluations'}{on}", []).append(record)
    for title, members in sections.items():
        print(f"{title}, by {args.by}")
        for record in members:
            print(*_lines(record, args.by, stale[record.id]), sep="\n")
        print()
    if hidden := len(ranked) - sum(map(len, sections.values())):
        print(f"Trials on record and not listed: {hidden}. See --trials")
    if not records:
        print(f"No experiments yet. Try: hdrgroup run {objective.slug} --hypothesis baseline")
    for job in live_jobs(objective):
        print(f"Job {job}")


def _lines(record: Record, by: str, stale: Sequence[str]) -> list[str]:
    took = f"{record.seconds:.0f} s" if record.seconds is not None else ""
    notes = [*run_notes(record, stale), record.device, took]
    others = [f"{name} {each:g}" for name, each in record.metrics.items() if name != by]
    details = [
        record.hypothesis,
        record.fit and str(record.fit),
        record.solution and f"--solution {record.solution}",
        " ".join(word for word in record.arguments if is_override(word)),
        ", ".join(others[:SHOWN_METRICS]) if record.script else "",
        record.error,
        record.verdict and f"{record.standing}: {record.why}",
    ]
    head = f"{figure(record, by):>9}  {record.id}  {', '.join(filter(None, notes))}"
    return [head, *(f"{'':11}{' '.join(each.split())}" for each in details if each)]
