"""An append-only record that shows any tampering.

Each line is signed whole, and holds its number and the hash of the line before. That cannot show
a cut tail, so the head of the chain is also kept beside the key, outside the workspace.
"""

import hashlib
import io
import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from hdrgroup import files
from hdrgroup.errors import HdrGroupError
from hdrgroup.redaction import redact

FORMAT_VERSION = 2  # version 1 has fewer kinds of event

LedgerEntry = dict[str, Any]  # `version`, `number` (from 1), `time`, `previous` and `event`
Visitor = Callable[[LedgerEntry], object]


@dataclass
class Verification:
    entries: list[LedgerEntry] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    length: int = 0  # in lines
    torn: int = 0  # bytes at the end, from a write that a crash cut short
    last_hash: str = ""


@dataclass(frozen=True)
class _Head:
    length: int
    hash: str


class Ledger:
    """Anyone may read it. Only one process writes, after `create` or `reopen`."""

    def __init__(self, path: Path, state_dir: Path) -> None:
        self.path, self._key_file, self._head_file = (
            path,
            state_dir / "key",
            state_dir / "head.json",
        )
        self._length, self._last_hash = 0, ""
        self._unfinished: int | None = None  # where a line begins that may not be whole

    def create(self) -> None:
        with files.replacing(self._key_file) as scratch:
            scratch.touch(mode=0o600)
            scratch.write_bytes(Ed25519PrivateKey.generate().private_bytes_raw())
        self._save_head()

    def reopen(self, visit: Visitor | None = None) -> Verification:
        """Get ready to append, and drop the remains of a torn write."""
        audit = self.read(visit)
        os.truncate(self.path, self.path.stat().st_size - audit.torn)
        self._length, self._last_hash = audit.length, audit.last_hash
        return audit

    def append(self, event: dict[str, Any]) -> LedgerEntry:
        """If it raises, the event is not in the ledger, and may be appended again."""
        self._drop_unfinished()
        entry = {
            "version": FORMAT_VERSION,
            "number": self._length + 1,
            "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "previous": self._last_hash,
            "event": _redacted(event),
        }
        line = _encode(entry | {"signature": self._key().sign(_encode(entry)).hex()})
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with self.path.open("ab") as ledger:
                self._unfinished = ledger.tell()
                ledger.write(line + b"\n")
                ledger.flush()
                os.fsync(ledger.fileno())
            self._length, self._last_hash, self._unfinished = self._length + 1, _hash(line), None
        finally:
            self._drop_unfinished()
        with suppress(OSError):  # a head that lags is sound, and the next entry brings it up
            self._save_head()  # after the line, so that a crash never looks like a cut
        return entry

    def read(self, visit: Visitor | None = None) -> Verification:
        """The same as `audit`, for a ledger that must be sound."""
        audit = self.audit(visit)
        if audit.faults:
            raise HdrGroupError(
                f"{self.path} cannot be trusted, as {audit.faults[0]}: "
                "restore it, or start a new run"
            )
        return audit

    def audit(self, visit: Visitor | None = None) -> Verification:
        """With `visit`, no entry is kept: each is handed to it, up to the first that is amiss."""
        key = self._key().public_key()
        # The head is read first, as a writer may be at work.
        head = files.load(self._head_file, _Head, "start a new run")
        audit, links = Verification(), []
        hashes: dict[int, str] = {}
        changed, number, highest = set(), 0, 0
        for place, line in enumerate(self._lines(audit), 1):
            audit.length, audit.last_hash = place, _hash(line)
            if not (entry := _signed(line, key)):
                changed.add(number := number + 1)
                audit.faults.append(f"entry {number} was changed or forged (line {place})")
                continue
            number = entry["number"]
            if number <= highest:
                how = "repeated" if number in hashes else f"out of order, after entry {highest}"
                audit.faults.append(f"entry {number} is {how} (line {place})")
            hashes[number], highest = audit.last_hash, max(highest, number)
            if hashes.get(number - 1, "") != entry["previous"]:
                links.append((number - 1, entry["previous"]))
            if not (visit and (audit.faults or links)):
                (visit or audit.entries.append)(entry)

        # Signed entries can still come from another history of the run.
        for number, expected in dict.fromkeys([*links, (head.length, head.hash)]):
            if hashes.get(number, expected) != expected:
                audit.faults.append(f"entry {number} was replaced")
        last = max([highest, *changed])
        absent = set(range(1, last)) - hashes.keys() - changed
        audit.faults += [f"entry {number} is missing" for number in sorted(absent)]
        if last < head.length:
            audit.faults.append(f"its tail was cut: it ends at entry {last} of {head.length}")
        return audit

    def _lines(self, audit: Verification) -> Iterator[bytes]:
        with self.path.open("rb") if self.path.exists() else io.BytesIO() as ledger:
            for line in ledger:
                if not line.endswith(b"\n"):
                    audit.torn = len(line)
                    return
                yield line[:-1]

    def _drop_unfinished(self) -> None:
        if self._unfinished is not None:
            os.truncate(self.path, self._unfinished)
            self._unfinished = None

    def _key(self) -> Ed25519PrivateKey:
        if not self._key_file.exists():
            raise HdrGroupError(
                f"the key of {self.path} is not in {self._key_file.parent}: "
                "use the account, and the HDRGROUP_STATE, that the run was started with"
            )
        return Ed25519PrivateKey.from_private_bytes(self._key_file.read_bytes())

    def _save_head(self) -> None:
        files.save(self._head_file, _Head(self._length, self._last_hash))


def _signed(line: bytes, key: Ed25519PublicKey) -> LedgerEntry | None:
    try:
        entry: LedgerEntry = dict(json.loads(line))
        exact = _encode(entry) == line
        key.verify(bytes.fromhex(entry.pop("signature")), _encode(entry))
    except (InvalidSignature, ValueError, KeyError, TypeError):
        return None
    if entry["version"] not in range(1, FORMAT_VERSION + 1):
        raise HdrGroupError("this run is from another version of hdrgroup: upgrade to read it")
    return entry if exact else None


def _encode(entry: LedgerEntry) -> bytes:
    return json.dumps(entry, separators=(",", ":")).encode()


def _hash(line: bytes) -> str:
    return hashlib.sha256(line).hexdigest()


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _redacted(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_redacted, value))
    return redact(value) if isinstance(value, str) else value
