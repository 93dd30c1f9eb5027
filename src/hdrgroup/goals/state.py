"""Where a run stands. It is never saved: it is what the ledger's events add up to."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import reduce
from operator import or_

import msgspec

from hdrgroup.agents.agent import Conversation, Task
from hdrgroup.errors import HdrGroupError
from hdrgroup.goals import events
from hdrgroup.goals.budgets import Gauge
from hdrgroup.goals.ledger import LedgerEntry
from hdrgroup.goals.rounds.progress import Round, follow
from hdrgroup.goals.spec import Aim, Request
from hdrgroup.objectives.measure import Measurement


@dataclass
class State:
    request: Request  # with any secret removed, so it is only for show
    added: list[Aim] = field(default_factory=list)
    turns: int = 0
    open_turns: dict[int, str] = field(default_factory=dict)  # each one's role
    last_turn: events.TurnEnded | None = None
    conversations: dict[str, Conversation] = field(default_factory=dict)  # by role
    models: set[str] = field(default_factory=set)  # those that the agents have named
    tasks: tuple[Task, ...] = ()
    jobs: tuple[str, ...] = ()  # those that it is waiting for
    pauses: dict[int, tuple[float, events.Paused]] = field(default_factory=dict)  # with their ends
    restored: list[events.Restored] = field(default_factory=list)
    restorations: int = 0  # those that are held against the agent
    tokens: Counter[str] = field(default_factory=Counter)  # by role
    cost_usd: float = 0.0
    unknown: set[str] = field(default_factory=set)  # budgets whose use was not all measured
    seconds: float = 0.0
    egress_bytes: int = 0
    metered_at: float = 0.0  # when those two were, in seconds since the epoch
    assessed: events.Assessed | None = None
    best: dict[str, float] = field(default_factory=dict)  # each criterion's best standing
    improved_at: int = 0  # the last turn that bettered one
    rounds: list[Round] = field(default_factory=list)
    ended: events.Ended | None = None

    def apply(self, entry: LedgerEntry) -> events.Event:
        match event := read_event(entry):
            case events.Resumed(settings):
                if self.ended and self.ended.ending == "stalled":
                    self.improved_at = self.turns
                self.request, self.ended = replace(self.request, settings=settings), None
                self._abandon_turns()
            case events.Added(aim):
                self.added.append(aim)
                self.improved_at = self.turns
            case events.TurnStarted(turn, role):
                self.turns, self.open_turns[turn] = turn, role
            case events.Connected(role, conversation):
                self.conversations[role] = conversation
                self.models.add(conversation.model)
            case events.Disconnected(role):
                self.conversations.pop(role, None)
            case events.Paused(turn, seconds=seconds):
                self.pauses[turn] = _time(entry) + seconds, event
            case events.Restored():
                self.restored.append(event)
                self.restorations += not event.asked
            case events.Spent(_, role, usage):
                self.tokens[role] += usage.tokens or 0
                self.cost_usd += usage.cost_usd or 0
                self.unknown.update(["tokens"] if usage.tokens is None else [])
            case events.Planned(_, tasks):
                self.tasks = tasks
            case events.TurnEnded(turn):
                self.last_turn = event
                self.open_turns.pop(turn, None)
                self.pauses.pop(turn, None)
                self.unknown.update(event.unknown)
            case events.Waiting(jobs):
                self.jobs = jobs
            case events.Metered(seconds, egress_bytes):
                self.seconds, self.egress_bytes = seconds, egress_bytes or self.egress_bytes
                self.unknown.update(["egress_mb"] if egress_bytes is None else [])
                self.metered_at = _time(entry)
            case events.Assessed():
                self._note(event)
            case events.Ended():
                self.ended = event
                self._abandon_turns()
            case _:
                follow(self.rounds, event)
        return event

    def gauges(self) -> list[Gauge]:
        used = {
            "turns": self.turns,
            "tokens": self.tokens.total(),
            "minutes": self.seconds / 60,
            "files": self.assessed.files if self.assessed else 0,
            "egress_mb": self.egress_bytes / 1e6,
            "cost_usd": self.cost_usd,
        }
        unknown = set(self.unknown)
        if self.open_turns:  # they may report only at their ends
            unknown |= {"tokens", "cost_usd"}
        if self.turns > (self.assessed.turn if self.assessed else 0):
            unknown.add("files")
        budgets = self.request.settings.budgets
        return [
            Gauge(name, getattr(budgets, name), used[name], name not in unknown) for name in used
        ]

    def _note(self, assessed: events.Assessed) -> None:
        self.assessed, self.pauses = assessed, {}
        for outcome in assessed.outcomes:
            if (now := standing(outcome)) > self.best.get(outcome.criterion, -math.inf):
                self.best[outcome.criterion], self.improved_at = now, assessed.turn

    def _abandon_turns(self) -> None:
        if self.open_turns:
            self.unknown |= {"tokens", "cost_usd"}
        self.open_turns, self.jobs, self.pauses = {}, (), {}


def read_event(entry: LedgerEntry) -> events.Event:
    event: events.Event = msgspec.convert(
        entry["event"], reduce(or_, events.Event.__subclasses__())
    )
    return event


class Replay:
    """Adds up the entries that it is called with, and keeps none."""

    def __init__(self) -> None:
        self._state: State | None = None

    def __call__(self, entry: LedgerEntry) -> None:
        if self._state:
            self._state.apply(entry)
        else:
            self._state = State(msgspec.convert(entry["event"], events.Started).spec.request)

    @property
    def state(self) -> State:
        if not self._state:
            raise HdrGroupError(
                "this run has recorded nothing, not even its start: start a new one"
            )
        return self._state


def _time(entry: LedgerEntry) -> float:
    return datetime.fromisoformat(entry["time"]).timestamp()


def standing(outcome: Measurement) -> float:
    """Its shortfall, which is 0 once it is met. A wider pass is no progress."""
    return 0 if outcome.met else -math.inf if outcome.margin is None else outcome.margin
