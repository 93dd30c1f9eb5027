"""Serves the review page on loopback, under a secret path that other users and sites lack."""

import secrets
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib import resources
from socketserver import ThreadingTCPServer

import msgspec

from hdrgroup.errors import HdrGroupError
from hdrgroup.shoots.review import previews
from hdrgroup.shoots.review.state import Draft, ReviewState
from hdrgroup.shoots.shoot import printable

LOOPBACK = "127.0.0.1"
MAX_BODY = 20_000_000  # bytes: the groups of some 200,000 frames
PAGE = {file.name: file for file in (resources.files(__package__) / "page").iterdir()}
TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
PICTURES = {"photo": previews.photo, "thumbnail": previews.thumbnail, "level": previews.levelled}


class ReviewServer(ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True
    request_queue_size = 64

    def __init__(self, state: ReviewState, port: int = 0) -> None:
        try:
            super().__init__((LOOPBACK, port), _Handler)
        except (OSError, OverflowError) as error:
            raise HdrGroupError(f"cannot use port {port} ({error}): choose another") from error
        self.state, self.secret = state, secrets.token_urlsafe(16)
        self.url = f"http://{LOOPBACK}:{self.server_address[1]}/{self.secret}/"


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer

    def do_GET(self) -> None:
        secret, _, rest = self.path.removeprefix("/").partition("/")
        if not secrets.compare_digest(secret.encode(), self.server.secret.encode()):
            self._refuse(HTTPStatus.FORBIDDEN, "open the address that `hdrgroup review` printed")
            return
        try:
            self._route(rest.split("/"))
        except KeyError:
            self._refuse(HTTPStatus.NOT_FOUND, "there is no such page or frame")
        except (HdrGroupError, OSError, ValueError, msgspec.DecodeError) as error:
            self._refuse(HTTPStatus.UNPROCESSABLE_ENTITY, str(error))

    do_POST = do_GET

    def _route(self, parts: list[str]) -> None:
        state, frames = self.server.state, self.server.state.frames
        match self.command, parts:
            case "GET", ["shoot"]:
                self._send(msgspec.json.encode(state.describe()), "application/json")
            case "POST", ["shoot"]:
                revision = state.save(msgspec.json.decode(self._body(), type=Draft))
                self._send(revision.encode(), "text/plain")
            case "POST", ["finish"]:
                self._send(b"", "text/plain")
                self.server.shutdown()
            case "GET", ["fused", like, *keys] if keys:
                fused = previews.fused([frames[key] for key in keys], frames[like])
                self._send(fused, "image/jpeg")
            case "GET", [kind, like, key]:
                self._send(PICTURES[kind](frames[key], frames[like]), "image/jpeg")
            case "GET", [name]:
                file = PAGE[name or "index.html"]
                self._send(file.read_bytes(), TYPES[file.name.rpartition(".")[2]])
            case _:
                raise KeyError(self.path)

    def _body(self) -> bytes:
        length = int(self.headers.get("Content-Length", 0))
        if not 0 <= length <= MAX_BODY:
            raise HdrGroupError(f"a review is limited to {MAX_BODY // 10**6} MB")
        return self.rfile.read(length)

    def _refuse(self, status: HTTPStatus, why: str) -> None:
        self._send(printable(why).encode(), "text/plain; charset=utf-8", status)

    def _send(self, body: bytes, kind: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "max-age=3600" if kind == "image/jpeg" else "no-store")
        self.send_header("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'")
        self.send_header("X-Content-Type-Options", "nosniff")
        with suppress(ConnectionError):  # the page has moved on to another picture
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """A request is no news to the person who makes it."""
