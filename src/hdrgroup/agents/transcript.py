"""Reports what an agent says, and takes a Markdown checklist in it for its plan."""

import re
from collections.abc import Callable, Iterable, Mapping

from hdrgroup.agents.agent import Plan, Report, Said, Task

ANSWER_BYTES = 2**20  # that are kept, of the end
LINE_CHARACTERS = 4000  # that are shown
MOST_TASKS, TASK_CHARACTERS = 100, 300
_CHECKBOX = re.compile(r"\s*(?:[-*+]|\d+[.)]) +\[([ xX])\] +(.+)")


class Transcript:
    def __init__(self, report: Callable[[Report], None]) -> None:
        self.answer = ""  # the last message that was not blank
        self._report = report
        self._tasks: list[Task] = []

    def message(self, text: str) -> None:
        if text.strip():
            self.answer = text[-ANSWER_BYTES:]
            for line in text.splitlines():
                self.line(line)
            self.pause()

    def line(self, line: str) -> None:
        self._report(Said(line := line[:LINE_CHARACTERS]))
        if box := _CHECKBOX.fullmatch(line):
            self._tasks.append(Task(box[2].strip()[:TASK_CHARACTERS], box[1] != " "))
            del self._tasks[MOST_TASKS:]
        elif line.strip():
            self.pause()

    def pause(self) -> None:
        """Any checklist is over."""
        if self._tasks:
            self._report(Plan(tuple(self._tasks)))
            self._tasks = []

    def plan(self, steps: Iterable[Mapping[str, str]], text: str = "content") -> None:
        """From a program's own list of steps, each with a `status` and a field for its `text`."""
        self._report(Plan(tuple(Task(each[text], each["status"] == "completed") for each in steps)))

    def denied(self, what: object) -> None:
        self.note("denied", f"{what}: see --permission-mode")

    def note(self, kind: str, detail: object = "") -> None:
        """Something that it does, or that befalls it, in one short line."""
        self._report(Said(" ".join(f"[{kind}] {detail}".split())[:300]))
