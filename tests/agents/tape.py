"""Stands in for an agent's program: `tape.py play TAPE ...` or `tape.py record TAPE PROGRAM ...`.

A tape has a JSON object on each line: `start`, then `in` and `out` as they came, then `exit`, for
each process in turn. Playing one logs what it was really given to `played.jsonl`.
"""

import json
import os
import re
import subprocess
import sys
import threading
from pathlib import Path

# Fields that are long or tell of the recording machine, and that no backend reads.
DROPPED = {
    *("agents", "authMethods", "availableCommands", "capabilities", "memory_paths", "plugins"),
    *("skills", "slash_commands", "tools", "userAgent", "messaging_socket_path", "uuid"),
    *("installationId", "serverName", "sections", "toolsAdded", "messages", "stream"),
}
UNREAD = re.compile(r'"type":"(system/message|request/|session-log|step/)')  # whole events


def parsed(line):
    try:
        return json.loads(line, object_hook=lambda o: {k: o[k] for k in o if k not in DROPPED})
    except ValueError:
        return line.rstrip("\n")


def record(tape, command):
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    places = {str(Path.cwd()): "/project", str(Path.home()): "/home"}
    places[os.environ["AGENT_PROGRAMS"]] = "/programs"

    def note(**entry):
        line = re.sub(r"127\.0\.0\.1:\d+", "127.0.0.1", json.dumps(entry))
        for path, name in places.items():
            line = line.replace(path, name)
        with tape.open("a") as file:
            file.write(line + "\n")

    def forward():
        for line in sys.stdin:
            note(**{"in": parsed(line)})
            print(line, end="", file=process.stdin, flush=True)
        process.stdin.close()

    note(start=True)
    threading.Thread(target=forward, daemon=True).start()
    for line in process.stdout:
        if not UNREAD.search(line):
            note(out=parsed(line))
        print(line, end="", flush=True)
    note(exit=process.wait())
    os._exit(process.returncode)


def play(tape, arguments):
    with Path("played.jsonl").open("a+", buffering=1) as log:
        log.seek(0)
        earlier = sum("start" in json.loads(line) for line in log)
        print(json.dumps({"start": arguments}), file=log)
        entries = [json.loads(line) for line in tape.read_text().splitlines()]
        starts = [number for number, entry in enumerate(entries) if "start" in entry]
        for entry in entries[starts[earlier] :]:
            match entry:
                case {"in": expected}:
                    given = parsed(sys.stdin.readline())
                    print(json.dumps({"in": given}), file=log)
                    if isinstance(expected, dict) and expected.get("method") != given.get("method"):
                        sys.exit(f"the tape has {expected}, not {given}")
                case {"out": event}:
                    print(event if isinstance(event, str) else json.dumps(event), flush=True)
                case {"exit": status}:
                    sys.exit(status)


if __name__ == "__main__":
    {"play": play, "record": record}[sys.argv[1]](Path(sys.argv[2]), sys.argv[3:])
