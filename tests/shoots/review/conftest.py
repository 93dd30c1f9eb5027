"""A review server, and its page in Chromium and in Firefox behind one small interface.

Playwright drives only its own build of Firefox, so the installed one is driven by WebDriver BiDi.
"""

import csv
import itertools
import json
import shutil
import subprocess
import threading
import time
from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from hdrgroup.shoots.review.server import ReviewServer
from hdrgroup.shoots.review.state import ReviewState

WEBDRIVER_KEYS = {
    **{"Enter": "\ue006", "Shift": "\ue008", "Control": "\ue009", "Escape": "\ue00c", "Space": " "},
    **{"ArrowLeft": "\ue012", "ArrowUp": "\ue013", "ArrowRight": "\ue014", "ArrowDown": "\ue015"},
}
SYNCHRONISE = "import(location.href + 'saving.js').then((saving) => saving.save())"


class Tab:
    """What a person does and sees. A browser adds `goto`, `run`, `key`, `mouse` and `resize`."""

    def open(self, url):
        self.goto(url)
        self.wait("document.querySelector('.strip.current')")
        self.settle()

    def wait(self, condition):
        deadline = time.monotonic() + 120
        while not self.run(f"Boolean({condition})"):
            assert time.monotonic() < deadline, condition
            time.sleep(0.02)

    def settle(self):
        """Let the page hear from its server now, and not at its next check."""
        self.run(SYNCHRONISE)

    def chord(self, chord):
        for key in (held := chord.split("+") if chord != "+" else [chord]):
            self.key(key, True)
        for key in held[::-1]:
            self.key(key, False)

    def press(self, keys):
        for chord in keys.split():
            self.chord(chord)
            self.settle()

    def finish(self, by_key=True):
        """The words that the page ends with. It is not settled, as its server stops answering."""
        if by_key:
            self.chord("Control+Enter")
        else:
            self.mouse(self.centre("[data-do=finish]"), "down", "up")
        self.wait("!document.querySelector('#finished').hidden")
        return self.text("#finished")

    def centre(self, selector):
        return self.run(
            f"(() => {{ const element = document.querySelector({selector!r});"
            "element.scrollIntoView({ block: 'nearest' });"
            "const box = element.getBoundingClientRect();"
            "return [box.x + box.width / 2, box.y + box.height / 2].map(Math.round) })()"
        )

    def click(self, selector, times=1):
        self.mouse(self.centre(selector), *["down", "up"] * times)
        self.settle()

    def drag(self, source, target):
        x, y = self.centre(source)
        self.mouse([x, y], "down", [x + 9, y + 9], [x + 12, y + 12])
        x, y = self.centre(target)
        self.mouse([x + 2, y], [x, y], "up")
        self.settle()

    def texts(self, selector):
        """Of the elements that can be seen."""
        found = f"[...document.querySelectorAll({selector!r})]"
        return self.run(f"{found}.filter((e) => e.checkVisibility()).map((e) => e.innerText)")

    def text(self, selector):
        return " ".join(self.texts(selector))

    def strips(self):
        names = "(strip) => [...strip.querySelectorAll('figcaption')].map((e) => e.textContent)"
        return self.run(f"[...document.querySelectorAll('.strip')].map({names})")

    def pictured(self):
        """The names of the frames in the large picture, which its caption must give too."""
        self.wait("!document.querySelector('#stage.waiting')")
        names = self.run("[...document.querySelectorAll('#stage img')].map((e) => e.alt)")
        assert ", ".join(names) == self.text("#caption span")
        return [name for each in names for name in each.split(", ")]

    @staticmethod
    def frame(name):
        return f".strip .frame[title='{name}']"


class Chromium(Tab):
    def __init__(self, browser):
        self.page, self.faults = browser.new_page(), (faults := [])
        self.goto, self.run = self.page.goto, self.page.evaluate
        self.page.on("pageerror", faults.append)
        self.page.on(
            "dialog", lambda d: d.accept() if d.type == "beforeunload" else faults.append(d)
        )
        local = ("http://127.0.0.1:", "blob:")
        self.page.on("request", lambda r: r.url.startswith(local) or faults.append(r.url))

    def key(self, key, down):
        (self.page.keyboard.down if down else self.page.keyboard.up)(key)

    def mouse(self, *steps):
        clicks = 0
        for step in steps:
            if isinstance(step, list):
                self.page.mouse.move(*step)
            else:
                clicks += step == "down"
                getattr(self.page.mouse, step)(click_count=clicks or 1)

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})


class Firefox(Tab):
    def __init__(self, socket):
        self.socket, self.faults, self.ids = socket, [], itertools.count()
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        number = next(self.ids)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (answer := json.loads(self.socket.recv(300))).get("id") != number:
            if answer.get("params", {}).get("type") == "javascript":
                self.faults.append(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]

    def goto(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def run(self, expression):
        script = f"Promise.resolve({expression}).then((value) => JSON.stringify(value ?? null))"
        target = {"context": self.context}
        answer = self.send("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert "result" in answer, answer
        return json.loads(answer["result"]["value"])

    def perform(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self.send("input.performActions", context=self.context, actions=[source])

    def key(self, key, down):
        value = WEBDRIVER_KEYS.get(key, key)
        self.perform("key", [{"type": "keyDown" if down else "keyUp", "value": value}])

    def mouse(self, *steps):
        actions = [
            {"type": "pointerMove", "x": step[0], "y": step[1]}
            if isinstance(step, list)
            else {"type": f"pointer{step.title()}", "button": 0}
            for step in steps
        ]
        self.perform("pointer", actions)

    def resize(self, width, height):
        size = {"width": width, "height": height}
        self.send("browsingContext.setViewport", context=self.context, viewport=size)


@pytest.fixture(scope="package")
def firefox(tmp_path_factory):
    """A tab of a headless Firefox."""
    client = pytest.importorskip("websockets.sync.client")
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs firefox on PATH")
    profile = tmp_path_factory.mktemp("firefox")
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port=0"]
    with ExitStack() as stack:
        log = stack.enter_context((profile / "log").open("w"))
        process = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
        stack.callback(process.terminate)
        while "listening on ws:" not in (printed := (profile / "log").read_text()):
            if process.poll() is not None:
                pytest.skip(f"firefox does not start: {printed}")
            time.sleep(0.1)
        address = printed.partition("listening on ")[2].split()[0]
        socket = stack.enter_context(client.connect(f"{address}/session", proxy=None))
        for method, params in (
            ("session.new", {"capabilities": {}}),
            ("session.subscribe", {"events": ["log.entryAdded"]}),
        ):
            socket.send(json.dumps({"id": 0, "method": method, "params": params}))
            assert json.loads(socket.recv(300))["type"] == "success"
        yield Firefox(socket)


@pytest.fixture(scope="package")
def chromium():
    """Not for the whole session, as no other event loop can start while Playwright's runs."""
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield Chromium(playwright.chromium.launch(executable_path=program))


@pytest.fixture
def tab(request):
    """In Chromium, unless a test asks for both. Its page must raise nothing.

    Tests share the tab, as each new one would start a process.
    """
    tab = request.getfixturevalue(getattr(request, "param", "chromium"))
    tab.faults.clear()
    tab.resize(1366, 768)
    yield tab
    assert not tab.faults


class Review:
    """`hdrgroup review` of a card, on a thread."""

    def __init__(self, card):
        self.card, self.server = card, None

    def start(self, photos=None):
        self.server = ReviewServer(ReviewState(self.card.table, photos))
        threading.Thread(target=self.server.serve_forever, args=[0.01]).start()
        return self.server.url

    def stop(self):
        if self.server:
            self.server.shutdown()
            self.server.server_close()
        self.server = None

    def marks(self):
        return {row["filename"]: row["review"] for row in self.card.rows() if row["review"]}

    def labels(self):
        """The labelled groups, by the names of the photos that were copied."""
        folder, groups = self.card.table.with_suffix(".labels"), {}
        if not (folder / "public_manifest.csv").exists():
            return []
        copies = json.loads((folder / ".sources.json").read_text())["copies"]
        names = {copy: name for name, copy in copies.items()}
        for row in csv.DictReader((folder / "public_manifest.csv").read_text().splitlines()):
            assert (folder / "images" / row["filename"]).stat().st_size
            groups.setdefault(row["group_id"], []).append(names[row["filename"]])
        return sorted(groups.values())


@pytest.fixture
def review(card):
    yield (review := Review(card))
    review.stop()


@pytest.fixture
def mistaken(card, bracket):
    """Three brackets, of which b is cut in two and a has a frame of c."""
    for seed, view in enumerate("abc"):
        card.burst(view, bracket(seed))
    card.table.write_text(
        "filename,group_id,confidence,review,lookalike,brightness,folder\n"
        "a0.jpg,1,0.6,,,60,card\na1.jpg,1,0.6,,,110,card\nc1.jpg,1,0.6,,,111,card\n"
        "a2.jpg,1,0.6,,,170,card\n"
        "b0.jpg,2,0.4,,3,60,card\nb2.jpg,2,0.4,,3,170,card\nb1.jpg,3,0.9,,2,110,card\n"
        "c0.jpg,4,0.99,,1,60,card\nc2.jpg,4,0.99,,1,170,card\n"
    )
    return card
