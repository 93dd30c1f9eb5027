"""Kimi Code. Its turns go through ACP, and its goals through `kimi -p`, as ACP has none."""

from dataclasses import replace

from hdrgroup.agents.acp import Acp
from hdrgroup.agents.agent import AgentSettings, Conversation, Turn, Usage
from hdrgroup.agents.program import decode
from hdrgroup.agents.transcript import Transcript

UNATTENDED_MODES = ("auto", "yolo")  # `kimi -p` approves its own tools, whatever it is told


class Kimi(Acp):
    def __init__(self, settings: AgentSettings) -> None:
        super().__init__(settings, "Kimi Code", "kimi", ("acp",))

    def pursue(self, turn: Turn) -> str:
        options = {"--session": turn.conversation, "--model": self._settings.model}
        words = [f"{flag}={value}" for flag, value in options.items() if value]
        words += ["--output-format=stream-json", "-p", f"/goal replace -- {turn.prompt}"]
        transcript, summary = Transcript(turn.report), {}
        effort = self._settings.effort
        chosen = {**turn.environment, **({"KIMI_MODEL_THINKING_EFFORT": effort} if effort else {})}
        with self._program.start(replace(turn, environment=chosen), *words) as child:
            child.send("", last=True)
            for line in child.lines(turn.tick):
                match event := decode(line):
                    case {"role": "assistant"}:
                        transcript.message(event.get("content") or "")
                        for call in event.get("tool_calls", ()):
                            transcript.note("tool", call["function"]["name"])
                    case {"type": "goal.summary", "status": status}:
                        summary = event
                        transcript.note("goal", status)
                        turn.report(Usage(event.get("tokensUsed")))
                    case {"type": "session.resume_hint", "session_id": str(session)}:
                        turn.report(Conversation(session, self._settings.model))
        turn.report(Usage())  # the rest is unknown: it counts only its output
        if turn.conversation and not summary and "not found" in " ".join(child.complaints):
            self._program.warn_of_lost(turn.conversation)
            return self.pursue(replace(turn, conversation=None))
        if not summary:
            raise self._program.exited(child, began=bool(transcript.answer))
        if summary["status"] not in ("complete", "blocked"):
            raise self._program.failure(summary.get("reason") or child.complaint)
        return transcript.answer
