"""Times programs by what they print, and commands by the clock.

A program prints lines of `name: value`. `gpu` and `milliseconds` are required, the latter a median of warm
launches. `floor milliseconds` is the time to move its data and no more. Other numbers are kept as figures.
"""

import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .results import Measurement, Result
from .tools import StepError


def read_figures(output: str) -> dict[str, str]:
    return dict(line.split(": ", 1) for line in output.splitlines() if ": " in line)


def time_in_turns(runs: Mapping[str, Callable[[], str]], rounds: int = 1) -> Result:
    """The medians of what each run prints. They take turns, so that a drift of the GPU's speed hits all."""
    printed = [{name: _printed(name, run()) for name, run in runs.items()} for _ in range(rounds)]
    gpu = next(iter(printed[0].values()))["gpu"]
    return Result(gpu, {name: _median([each[name] for each in printed]) for name in runs})


def _printed(name: str, output: str) -> dict[str, str]:
    figures = read_figures(output)
    if not {"gpu", "milliseconds"} <= figures.keys():
        raise StepError(f"the run '{name}' printed no 'gpu' or no 'milliseconds'")
    return figures


def _median(rounds: list[dict[str, str]]) -> Measurement:
    figures = {}
    for name in rounds[0]:
        with suppress(ValueError, KeyError):
            figures[name] = statistics.median(float(lines[name]) for lines in rounds)
    if not figures.get("milliseconds", 0) > 0:
        raise StepError(f"it printed the time '{rounds[0]['milliseconds']}'")
    return Measurement(figures.pop("milliseconds"), figures)


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    megabytes: float


def usage_of(command: Iterable[object], folder: Path) -> Usage:
    """Of a command that must succeed, with all that it starts."""
    words, start = [str(word) for word in command], time.perf_counter()
    with tempfile.TemporaryFile("w+") as printed:
        try:
            process = subprocess.Popen(words, cwd=folder, stdout=printed, stderr=printed)
        except OSError as error:
            raise StepError(str(error)) from error
        _, status, usage = os.wait4(process.pid, 0)  # Unlike Popen.wait, it tells what the process used.
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            printed.seek(0)
            raise StepError(f"{shlex.join(words)} exited with {process.returncode}\n{printed.read()}")
    return Usage(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
