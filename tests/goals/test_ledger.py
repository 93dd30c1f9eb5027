import hashlib
import json

import pytest

from hdrgroup.errors import HdrGroupError
from hdrgroup.goals.ledger import Ledger


@pytest.fixture
def ledger(tmp_path):
    ledger = Ledger(tmp_path / "ledger.jsonl", tmp_path / "state_dir")
    ledger.create()
    for word in ("one", "two", "three", "four"):
        ledger.append({"word": word})
    return ledger


def rehashed(lines):
    """Without the second entry, and with the chain made good."""
    kept = lines[:1]
    for line in lines[2:]:
        link = {"number": len(kept) + 1, "previous": hashlib.sha256(kept[-1].encode()).hexdigest()}
        kept.append(json.dumps(json.loads(line) | link, separators=(",", ":")))
    return kept


@pytest.mark.parametrize(
    ("tamper", "fault"),
    [
        (lambda lines: [each.replace("two", "2") for each in lines], "entry 2 was changed"),
        (lambda lines: [lines[0].replace('"time":"2', '"time":"1'), *lines[1:]], "entry 1 was ch"),
        (lambda lines: [lines[0], *lines[2:]], "entry 2 is missing"),
        (lambda lines: lines[1:], "entry 1 is missing"),
        (lambda lines: [lines[0], lines[2], lines[1], lines[3]], "entry 2 is out of order"),
        (lambda lines: [*lines, lines[3]], "entry 4 is repeated"),
        (lambda lines: lines[:3], "its tail was cut: it ends at entry 3 of 4"),
        (lambda lines: [], "its tail was cut"),
        (rehashed, "entry 2 was changed"),
    ],
)
def test_tampering_is_named(ledger, tamper, fault):
    assert ledger.audit().faults == []
    lines = tamper(ledger.path.read_text().splitlines())
    ledger.path.write_text("".join(f"{line}\n" for line in lines))
    assert ledger.audit().faults[0].startswith(fault)
    with pytest.raises(HdrGroupError, match="cannot be trusted"):
        ledger.reopen()


def test_a_crash_at_any_point_of_a_write_is_recoverable(ledger, tmp_path):
    head, before = tmp_path / "state_dir/head.json", ledger.path.stat().st_size
    old_head = head.read_bytes()
    ledger.append({"word": "five"})
    whole = ledger.path.read_bytes()
    for length in (before + 1, len(whole) - 1, len(whole)):
        ledger.path.write_bytes(whole[:length])
        head.write_bytes(old_head)
        ledger.reopen()
        ledger.append({"word": "six"})
        words = [entry["event"]["word"] for entry in ledger.read().entries]
        assert words[3:] == (["four", "five", "six"] if length == len(whole) else ["four", "six"])


def test_the_key_is_private_and_a_newer_ledger_is_refused(ledger, tmp_path, monkeypatch):
    assert (tmp_path / "state_dir/key").stat().st_mode & 0o077 == 0
    with monkeypatch.context() as patch:
        patch.setattr("hdrgroup.goals.ledger.FORMAT_VERSION", 99)
        ledger.append({})
    with pytest.raises(HdrGroupError, match="another version"):
        ledger.audit()


def test_a_run_records_no_secret_and_verify_fails_once_it_is_cut(workspace, judge, monkeypatch):
    secrets = "made-up-for-the-test", "sk-" + "x" * 30, "pass-in-a-url", "value-of-a-flag"
    monkeypatch.setenv("SOME_API_KEY", secrets[0])
    told = f"$SOME_API_KEY {secrets[1]} db://me:{secrets[2]}@host --api-key {secrets[3]}"
    server = judge("satisfied")
    options = "--check", f"echo {told}; test -e notes", "--judge", server.url
    workspace.run("Take notes", f"echo {told} | tee notes", *options)
    recorded = workspace.ledger().read_text()
    assert not [each for each in secrets if each in recorded + str(server.asked)]

    workspace.ledger().write_text("".join(recorded.splitlines(keepends=True)[:-1]))
    assert "tail was cut" in workspace("goal", "verify", status=1)
