"""Chooses who judges: the first model that answers, is not the agent's and can say no."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from hdrgroup.agents.agent import Usage
from hdrgroup.goals.judge import Judge, Ruling, same_model
from hdrgroup.goals.judge.client import Client, NoRuling, Unreachable
from hdrgroup.goals.judge.probes import PROBES
from hdrgroup.processes import Tick

LOADED = "default_model"  # mlx-lm's name for the one it was started with. It lists its whole cache
MOST_MODELS = 3  # that are tried on one server, as each may have to be loaded
_NO_CHAT = re.compile(
    r"embed|whisper|wav2vec|parakeet|tts|kokoro|rerank|bert|minilm|clip|siglip|diffusion|flux"
    r"|dall-e|moderation|(^|[/_-])(bge|e5|gte|vit)[_-]",
    re.IGNORECASE,
)


class Panel:
    """It remembers what it has learnt of each model, for as long as this process runs."""

    def __init__(self, judges: Sequence[Judge], seconds: float) -> None:
        self.spent: list[Usage] = []  # for the run to take, and count
        self.faults: list[str] = []  # why each was passed over, the last time
        self.outage = False  # whether waiting might have brought a ruling, the last time
        self._clients = [Client(judge, seconds, self.spent.append) for judge in judges]
        self._sound: dict[tuple[Judge, str], str | None] = {}  # the name that each answers under
        self._weak: dict[tuple[Judge, str], str] = {}  # what each approved

    def is_ready(self, executors: Collection[str], tick: Tick) -> bool:
        return any(self._fit(executors, tick))

    def rule(self, case: str, executors: Collection[str], tick: Tick) -> Ruling:
        """The ruling of the first judge that gives one, or else `continue`."""
        for client, model in self._fit(executors, tick):
            with self._passing_over(client, model):
                ruling = _ask(client, model, case, executors, tick)
                if ruling.model != self._sound[client.judge, model]:  # another has been loaded
                    del self._sound[client.judge, model]
                    self._probe(client, model, executors, tick)
                return replace(ruling, passed_over=tuple(self.faults))
        return Ruling("continue", "no judge answered", passed_over=tuple(self.faults))

    def _fit(self, executors: Collection[str], tick: Tick) -> Iterator[tuple[Client, str]]:
        self.faults, self.outage = [], bool(self._clients) and not self._sound
        for client in self._clients:
            with self._passing_over(client, ""):
                for model in _models(client, executors, tick):
                    with self._passing_over(client, model):
                        self._probe(client, model, executors, tick)
                        yield client, model
                        break

    def _probe(self, client: Client, model: str, executors: Collection[str], tick: Tick) -> None:
        key = client.judge, model
        if key in self._sound:
            return
        for what, case in () if key in self._weak else PROBES.items():
            if (ruling := _ask(client, model, case, executors, tick)).verdict == "satisfied":
                self._weak[key] = what
                break
        if key in self._weak:
            raise NoRuling(f"it is too weak to judge, as it approved {self._weak[key]}")
        self._sound[key] = ruling.model

    @contextmanager
    def _passing_over(self, client: Client, model: str) -> Iterator[None]:
        try:
            yield
        except NoRuling as error:
            self.faults.append(f"{model}{'@' * bool(model)}{client.judge.url}: {error}")
            if not isinstance(error, Unreachable):
                self.outage &= bool(self._sound)
            elif any(judge == client.judge for judge, _ in self._sound):
                self.outage = True


def _models(client: Client, executors: Collection[str], tick: Tick) -> list[str]:
    listed = [client.judge.model] if client.judge.model else client.models(tick)
    others = [each for each in listed if not any(same_model(each, own) for own in executors)]
    chat = [each for each in others if client.judge.model or not _NO_CHAT.search(each)]
    # The loaded model answers under no name of its own, so it could be the agent's if that is here.
    loaded = [LOADED] if others == listed and (len(listed) != 1 or not chat) else []
    if not (loaded or chat):
        raise NoRuling("refused, as it offers only the agent's own model")
    return [*loaded, *chat][:MOST_MODELS]


def _ask(client: Client, model: str, case: str, executors: Collection[str], tick: Tick) -> Ruling:
    ruling = client.ask(model, case, tick)
    if any(same_model(ruling.model or "", each) for each in executors):
        raise NoRuling(f"refused, as {ruling.model} is the agent's model")
    return ruling
