"""Stands in for approxcc in test_runner.py. A source's name says how its program behaves."""

import json
import os
import sys
from pathlib import Path

PROGRAM = """#!/bin/sh
echo "run {source} $2" >>"$JOURNAL"
echo {error} >"$1"
printf 'gpu: Scripted\\nmilliseconds: {time}\\nfloor milliseconds: 0.5\\nnote: words\\n'
[ -z "$APPROXCC_STATS" ] || echo '{statistics}' >"$APPROXCC_STATS"
"""
COUNTS = {"network": 75, "outside": 5, "mixed_out": 0, "doubted": 20, "declined": 0, "audited": 7}

words = sys.argv[1:]
store = Path(next(word for word in words if word.startswith("--approx-store=")).partition("=")[2])
selection = store / "selection"


def after(option):
    return words[words.index(option) + 1]


def note(line):
    with Path(os.environ["JOURNAL"]).open("a") as journal:
        print(line, file=journal)


if "--select" in words:
    if not selection.exists():
        sys.exit("nothing was tuned")
    selection.write_text(after("--select"))
    choice = {"trial": 1 if after("--select") == "0.1%" else 2, "settings": {"region": "2x16 tanh"}}
    print(json.dumps({"complete": True, "selected": 0, "choices": [choice]}))
elif words[0] == "tune":
    note(f"tune {'--prepare ' * ('--prepare' in words)}on {after('--run').split()[-1]}")
    store.mkdir(exist_ok=True)
    if "--prepare" not in words:
        selection.write_text(after("--error").split(",")[0])
else:
    source = words[0]
    note(f"compile {source}")
    if source == "broken":
        sys.exit("no such kernel")
    time, error = (4 if "--use_fast_math" in words else 8), 0
    if "--approx-off" not in words:
        time = 16 if source == "slow" else 1
        error = (0.001 if selection.read_text() == "0.1%" else 0.01) * (2 if source == "wrong" else 0.5)
    statistics = json.dumps({"regions": [{"calls": COUNTS}] * ("--approx-control" in words)})
    program = Path(after("-o"))
    program.write_text(PROGRAM.format(source=source, error=error, time=time, statistics=statistics))
    program.chmod(0o755)
