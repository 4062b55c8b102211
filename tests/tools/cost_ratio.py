"""cost_ratio.py MOST REPORT OTHER: fails if REPORT predicts over MOST times OTHER's time."""

import json
import shlex
import subprocess
import sys


def seconds_of(command: str) -> float:
    text = subprocess.check_output([*shlex.split(command), "--format", "json"])
    return float(json.loads(text)["predicted_seconds"])


ratio = seconds_of(sys.argv[2]) / seconds_of(sys.argv[3])
if ratio > float(sys.argv[1]):
    sys.exit(f"{sys.argv[2]} is predicted to take {ratio:.2f} times as long as {sys.argv[3]}")
