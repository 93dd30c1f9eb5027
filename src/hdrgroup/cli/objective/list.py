"""`hdrgroup objective list`: one line for each objective."""

import argparse
import json
import textwrap
from typing import Any

from hdrgroup.cli.console import add_json
from hdrgroup.errors import HdrGroupError
from hdrgroup.objectives.status import load_status
from hdrgroup.objectives.workspace import Objective, all_objectives


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    rows = [_row(objective) for objective in all_objectives()]
    if args.json:
        print(json.dumps({"version": 1, "objectives": rows}, indent=1))
        return
    if not rows:
        print("There is no objective here: make one with `hdrgroup objective new SLUG`")
    width = max((len(row["slug"]) for row in rows), default=0)
    for row in rows:
        told = f"broken: {row['error']}" if "error" in row else _line(row)
        print(f"{row['slug']:<{width}}  {told}")


def _row(objective: Objective) -> dict[str, Any]:
    try:
        status = load_status(objective)
    except HdrGroupError as error:  # one broken objective must not hide the others
        return {"slug": objective.slug, "error": str(error)}
    return {
        "slug": objective.slug,
        "goal": status.goal.blocks.get("goal", ""),
        "met": sum(bool(outcome.met) for outcome in status.outcomes),
        "criteria": len(status.outcomes),
        "tally": status.tally,
        "experiments": len(status.records),
        "live_jobs": len(status.jobs),
    }


def _line(row: dict[str, Any]) -> str:
    counts = "{experiments:>4} experiments  {live_jobs} live  {tally}."
    return f"{counts.format_map(row)}  {textwrap.shorten(row['goal'], 60, placeholder=' ...')}"
