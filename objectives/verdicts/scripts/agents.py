"""Every role of a round, scripted. Its argument is a JSON file of hypotheses and their commands."""

import json
import os
import subprocess
import sys
from pathlib import Path

ideas_file, role, prompt = Path(sys.argv[1]), os.environ["HDRGROUP_ROLE"], sys.stdin.read()
ideas = json.loads(ideas_file.read_text())
ideas_file.with_name(f"{role}.prompt.md").write_text(prompt)
print(json.dumps({"usage": {"input_tokens": 0, "output_tokens": 0}}), flush=True)

if role == "planner":
    print(json.dumps({"hypotheses": [{"hypothesis": text} for text in ideas]}))
elif role == "worker":
    hypothesis = prompt.split("## Your hypothesis\n\n")[1].splitlines()[0]
    subprocess.run(["sh", "-ec", ideas[hypothesis]], check=True)
elif role == "triage":
    print(json.dumps({"comparison": "Scripted: no veto."}))
elif role == "synthesis":
    print(json.dumps({"state": "# State\n\nScripted."}))
else:
    print("Scripted: nothing to report.")
