"""A model that follows a script, behind Anthropic's Messages API and OpenAI's Responses API."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Call:
    tool: str  # perhaps as NAMESPACE.NAME
    arguments: dict
    crowded: bool = False  # whether it reports a context so full that it must be compacted


@dataclass(frozen=True)
class Refusal:
    status: int
    kind: str
    message: str


@dataclass(frozen=True)
class Failure:
    """One that the Responses API tells of within its stream."""

    code: str
    message: str


class HangUp:
    """The connection is closed, with no answer."""


class ModelServer(ThreadingHTTPServer):
    """Gives the `steps` (a text, a Call, an error, or a function of the request) in turn.

    The last repeats. A request that offers no choice of tools, as for a title, a summary or a
    verdict, gets `aside(request)`. If `refuse(request)` gives an error, no step is used.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps, self.aside = ["Nothing to do."], lambda request: "An aside."
        self.refuse = lambda request: None
        self.asked, self.asides = [], []  # the requests, as text
        self.tokens = self.cached_tokens = 0  # all that it has reported
        self.aside_tokens = 0  # the part of those that was for asides
        self.lock = threading.Lock()

    def reply(self, request):
        with self.lock:
            text = json.dumps(request, ensure_ascii=False)
            if request.get("tools", [])[1:]:
                self.asked.append(text)
                step = self.refuse(text) or (self.steps.pop(0) if self.steps[1:] else self.steps[0])
                step = step(text) if callable(step) else step
            else:
                self.asides.append(text)
                step = self.aside(text)
            number = len(self.asked) + len(self.asides)
            fresh, cached, output = 100 + 7 * number, 1000 + number, 10 + number
            cached += 2_000_000 if getattr(step, "crowded", False) else 0
            if isinstance(step, str | Call):
                self.tokens += fresh + output
                self.aside_tokens += 0 if request.get("tools", [])[1:] else fresh + output
                self.cached_tokens += cached
            return step, number, fresh, cached, output


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        wire = WIRES.get(self.path.split("?")[0])
        if not wire:
            self.send_error(404)
            return
        step, *counts = self.server.reply(request)
        if isinstance(step, HangUp):
            return
        if isinstance(step, Refusal):
            error = {"type": "error", "error": {"type": step.kind, "message": step.message}}
            self.answer(step.status, "application/json", json.dumps(error))
            return
        events = wire(request["model"], step, *counts)
        stream = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
        self.answer(200, "text/event-stream", stream)

    def answer(self, status, kind, body):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *words):
        pass


def messages(model, step, number, fresh, cached, output):
    usage = {"input_tokens": fresh, "cache_read_input_tokens": cached, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model}
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    stop = {"stop_reason": "tool_use" if isinstance(step, Call) else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": {"output_tokens": output}},
        {"type": "message_stop"},
    ]


def responses(model, step, number, fresh, cached, output):
    if isinstance(step, Failure):
        return [{"type": "response.failed", "response": {"id": "resp", "error": vars(step)}}]
    if isinstance(step, Call):
        namespace, _, name = step.tool.rpartition(".")
        item = {"type": "function_call", "call_id": f"call_{number}", "name": name}
        item |= {"namespace": namespace or None, "arguments": json.dumps(step.arguments)}
    else:
        item = {"type": "message", "role": "assistant", "id": f"msg_{number}"}
        item["content"] = [{"type": "output_text", "text": step}]
    usage = {
        "input_tokens": fresh + cached,
        "input_tokens_details": {"cached_tokens": cached},
        "output_tokens": output,
        "total_tokens": fresh + cached + output,
    }
    response = {"id": f"resp_{number}", "model": model}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": response | {"usage": usage}},
    ]


WIRES = {"/v1/messages": messages, "/v1/responses": responses}
