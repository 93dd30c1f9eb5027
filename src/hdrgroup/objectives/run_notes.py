"""An experiment in a few words, the same in `runs`, `status` and on the page."""

from collections.abc import Sequence

from hdrgroup.objectives.records import Record


def figure(record: Record, metric: str = "score") -> str:
    if (value := record.metrics.get(metric)) is None:
        return ""
    is_share = metric == "score" or (metric not in ("misses", "loss") and not record.script)
    return f"{value:.2%}" if is_share and 0 <= value <= 1 else f"{value:g}"


def run_notes(record: Record, stale: Sequence[str]) -> list[str]:
    """What must be read beside its figure."""
    loss = None if record.script else record.metrics.get("loss")
    found = [
        record.outcome if record.outcome != "finished" else "",
        {True: "gates met", False: "gates unmet", None: ""}[record.passed],
        f"loss {loss:.4f}" if loss is not None else "",
        f"fitted on {', '.join(record.fitted)}" if record.fitted else "",
        f"stale ({', '.join(stale)} changed)" if stale else "",
    ]
    return [*filter(None, found)]
