"""Whatever happens in a review, the page, the CSV, the labels and the export agree."""

import shutil

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

NAMES = [f"{view}{turn}.jpg" for view in "abc" for turn in range(3)]
KEYS = [
    *("Enter", "ArrowDown Enter", "u", "ArrowUp u", "j", "s", "ArrowLeft s", "z", "z z", "y"),
    *("Space ArrowDown m", "a ArrowUp m", "Space", "ArrowUp", "Escape"),
]
STEPS = st.one_of(
    *[st.tuples(st.just("press"), st.sampled_from(KEYS))] * 2,
    st.tuples(st.just("hide or restore"), st.sampled_from(NAMES)),
    st.tuples(st.just("restart, pressing"), st.sampled_from(KEYS)),
    st.just(("reload", "")),
)


def as_sets(groups):
    return sorted(sorted(group) for group in groups if group)


def test_any_sequence_of_edits_undos_restarts_and_vanished_files(mistaken, review, tab, tmp_path):
    table, away = mistaken.table.read_bytes(), tmp_path / "away"
    away.mkdir()

    def take(step, what):
        if step == "press":
            tab.press(what)
        elif step == "reload":
            tab.open(review.server.url)
        elif step == "hide or restore":
            there, gone = mistaken.folder / what, away / what
            there.rename(gone) if there.exists() else gone.rename(there)
        else:
            review.stop()
            tab.press(what)
            review.start()
        tab.settle()

    def check(labelled):
        missing, groups = {path.name for path in away.iterdir()}, as_sets(mistaken.groups())
        assert not tab.texts("#problem")
        assert as_sets(tab.strips()) == groups
        assert sorted(name for group in groups for name in group) == NAMES
        assert set(tab.texts(".strip .missing figcaption")) == missing

        checked = {name for name, mark in review.marks().items() if mark != "edited"}
        assert set(tab.texts(".strip.checked figcaption")) == checked
        now = {name for group in review.labels() for name in group}
        assert checked >= now >= checked - missing | checked & labelled
        assert as_sets(review.labels()) == as_sets(now.intersection(group) for group in groups)

        exported = mistaken.export("--skip-missing").values()
        assert as_sets(exported) == as_sets(set(group) - missing for group in groups)
        return now

    @settings(max_examples=4, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.lists(STEPS, min_size=12, max_size=12))
    def agree(steps):
        tab.goto("about:blank")
        review.stop()
        for path in away.iterdir():
            path.rename(mistaken.folder / path.name)
        shutil.rmtree(mistaken.table.with_suffix(".labels"), ignore_errors=True)
        mistaken.table.write_bytes(table)
        tab.open(review.start())
        labelled = set()
        for step in steps:
            take(*step)
            labelled = check(labelled)

    agree()
