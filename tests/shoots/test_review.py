"""The review page in a real browser, its server, and the labels that it leaves."""

import io
import json
import subprocess
import sys
import threading
from contextlib import ExitStack
from http.client import HTTPConnection

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from hdrgroup.cli import main
from hdrgroup.shoots.review.server import ReviewServer
from hdrgroup.shoots.review.state import ReviewState

MARKUP = """"'><img src=x onerror=alert(1)>&amp;.jpg"""
A, B, C = ([f"{view}{turn}.jpg" for turn in range(3)] for view in "abc")
expect.set_options(timeout=30_000)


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


@pytest.fixture
def serve(card):
    with ExitStack() as stack:

        def serve():
            server = stack.enter_context(ReviewServer(ReviewState(card.table, None)))
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            stack.callback(server.shutdown)
            return server

        yield serve


@pytest.fixture
def page(browser):
    """It must raise nothing, and ask for nothing from anywhere but its own server."""
    page, events, hosts = browser.new_page(viewport={"width": 1400, "height": 1000}), [], set()
    page.on("request", lambda request: hosts.add(request.url.split("/")[2]))
    for event in ("dialog", "pageerror"):
        page.on(event, lambda what: events.append(what))
    yield page
    page.close()
    assert not events and len(hosts) == 1


def visit(page, url):
    page.goto(url)
    page.wait_for_selector(".strip")


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def strips(page):
    return [strip.locator("figcaption").all_inner_texts() for strip in page.locator(".strip").all()]


def frame(page, name):
    return page.locator(".strip .frame", has_text=name)


def saved(page, card):
    expect(page.locator("#saved")).to_have_text("Saved")
    return card.groups()


def test_corrections_by_keyboard_with_undo(mistaken, serve, page):
    before = mistaken.groups()
    visit(page, serve().url)
    assert strips(page) == [B[::2], [*A[:2], C[1], A[2]], [B[1]], C[::2]]  # least confident first
    press(page, "j ArrowDown Space ArrowDown m")
    assert strips(page) == [B, A, C]
    assert saved(page, mistaken) == [A, B, C]
    press(page, "ArrowRight s")
    assert saved(page, mistaken) == [A, B, C[:2], C[2:]]
    press(page, "a ArrowUp m")
    assert saved(page, mistaken) == [A, B, C]
    press(page, "z z Control+z z")
    assert saved(page, mistaken) == before
    assert not any(row["review"] for row in mistaken.rows())
    assert not list(mistaken.table.with_suffix(".labels").glob("**/[!.]*.*"))
    press(page, "y Control+Shift+z")
    saved(page, mistaken)
    visit(page, page.url)
    assert strips(page) == [A, B, C]


def test_corrections_by_mouse(mistaken, serve, page):
    visit(page, serve().url)
    frame(page, C[1]).drag_to(frame(page, C[0]))
    page.locator(".strip h2", has_text=B[1]).drag_to(frame(page, B[0]))
    assert saved(page, mistaken) == [A, B, C]

    frame(page, A[0]).click(modifiers=["Shift"])
    frame(page, A[1]).get_by_label("Select").click()
    page.get_by_role("button", name="Split off").click()
    assert saved(page, mistaken) == [A[:2], A[2:], B, C]
    page.get_by_role("button", name="Undo").click()
    assert saved(page, mistaken) == [A, B, C]

    frame(page, C[2]).hover()
    page.mouse.down()
    frame(page, C[1]).hover()
    for _ in range(2):  # the second move is what makes a `dragover`
        page.locator("#new-group").hover()
    page.mouse.up()
    assert saved(page, mistaken) == [A, B, C[:2], C[2:]]


def test_blink_alternates_and_fusion_shows_a_stranger(mistaken, serve, page):
    def fused():
        source = page.locator("#stage:not(.waiting) img[src^=fused]").get_attribute("src")
        return np.asarray(Image.open(io.BytesIO(page.request.get(page.url + source).body())))

    def likeness(picture, name):
        return np.corrcoef(picture.ravel(), np.ravel(Image.open(mistaken.folder / name)))[0, 1]

    visit(page, serve().url)
    press(page, "c")
    for name in (B[1], B[2], B[1]):
        page.wait_for_selector(f"#stage img[alt='{name}']")
    press(page, "ArrowDown f")
    ghosted = fused()
    press(page, "s ArrowUp")
    clean = fused()
    assert likeness(clean, A[1]) > 0.97
    assert likeness(ghosted, C[1]) > likeness(clean, C[1]) + 0.2


def test_names_stay_text_and_a_damaged_file_says_so(card, bracket, serve, page):
    (card.folder / "empty.jpg").touch()
    card.list([[card.save(MARKUP, bracket(0)[1])], ["empty.jpg"]], [0.9, 0])
    original = card.table.read_bytes()
    visit(page, serve().url)
    expect(page.locator("#stage")).to_have_text("This cannot be read")
    expect(frame(page, "empty.jpg").locator("img")).to_have_attribute("alt", "Unreadable")
    press(page, "Enter Enter")
    expect(page.locator("#caption")).to_have_text(MARKUP)
    assert saved(page, card) == [[MARKUP], ["empty.jpg"]]
    assert len(list(card.table.with_suffix(".labels").glob("images/*"))) == 1
    (backup,) = card.table.parent.glob("*.bak")  # as its columns were not ours
    assert backup.read_bytes() == original


def test_a_file_changed_elsewhere_is_not_overwritten(mistaken, serve, page):
    visit(page, serve().url)
    mistaken.list([A + B + C])
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("changed in another tab or program")
    page.get_by_role("button", name="Finish").click()
    expect(page.locator("#finished")).to_be_hidden()
    assert mistaken.groups() == [A + B + C]


def test_the_server_answers_only_its_page_and_loses_no_frame(mistaken, serve):
    def ask(method, path, body=None, **headers):
        connection = HTTPConnection(*server.server_address)
        connection.request(method, path, body and json.dumps(body), headers)
        with connection.getresponse() as response:
            return response.status, response.read()

    server, before = serve(), mistaken.table.read_bytes()
    home = f"/{server.secret}"
    assert server.server_address[0] == "127.0.0.1"
    assert ask("GET", "/")[0] == ask("POST", "/guess/finish")[0] == 403
    assert ask("GET", f"{home}/../desk.py")[0] == ask("GET", f"{home}/photo/a/b")[0] == 404
    shoot = json.loads(ask("GET", f"{home}/shoot")[1])
    for groups in (shoot["groups"][1:], shoot["groups"] * 2, "none"):
        assert ask("POST", f"{home}/shoot", shoot | {"groups": groups})[0] == 422
    assert b"limited" in ask("POST", f"{home}/shoot", **{"Content-Length": 10**9})[1]
    assert mistaken.table.read_bytes() == before


def test_another_folder_is_not_taken_for_the_labels(mistaken, capsys):
    mistaken.table.with_suffix(".labels").joinpath("mine").mkdir(parents=True)
    assert main(["review", str(mistaken.table), "--no-browser"]) == 2
    assert "holds other files" in capsys.readouterr().err


def test_a_review_becomes_labels_for_eval_and_train(card, bracket, contents, page, capsys):
    """The whole way, with the command in a process of its own."""
    views = [card.burst(f"{seed}/DSC", bracket(seed), 60 * seed) for seed in range(7)]
    card.save_raw("0/DSC0.dng", bracket(0)[0])
    views[0].insert(1, "0/DSC0.dng")
    originals, labels = contents(card.folder), card.table.with_suffix(".labels")
    card.list([views[0][:3], views[0][3:], *views[1:]], [0.1, 0.2, *[0.9] * 6])

    command = [sys.executable, "-m", "hdrgroup", "review", card.table, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as review:
        try:
            visit(page, review.stdout.readline().split()[1])
            press(page, "ArrowDown a ArrowUp m" + " Enter" * 6)  # the last group is left unseen
            page.get_by_role("button", name="Finish").click()
            expect(page.locator("#finished")).to_be_visible()
            assert "confirmed: 5, corrected: 1" in review.communicate(timeout=60)[0]
        finally:
            review.kill()
    assert review.returncode == 0
    assert card.groups() == views
    assert contents(card.folder) == originals

    runs, weights = card.table.with_name("runs"), card.table.with_name("new.safetensors")
    evaluate = ["eval", str(labels), "--out", str(runs), "--whole-only", "--no-page"]
    assert main(evaluate) == 0
    printed = capsys.readouterr()
    assert "6 groups" in printed.out and "18 " in printed.out and not printed.err
    quick = ["training.steps=20", "training.embedding_steps=2", "training.members=1"]
    assert main(["train", str(labels), "--out", str(weights), *quick]) == 0
    assert weights.exists()

    for cause in ("holds a review:", "holds a review's labels"):
        assert main(["group", str(card.folder), "--out", str(card.table)]) == 2
        assert cause in capsys.readouterr().err
        card.table.unlink(missing_ok=True)
