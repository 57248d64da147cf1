"""Fits one of the benchmark's functions with approxcc, and measures the model on fresh points."""

import json
import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from references import Array, Function, error

HERE = Path(__file__).resolve().parent
APPROXCC = Path(os.environ.get("APPROXCC", HERE.parent / "build/bin/approxcc")).absolute()


@dataclass(frozen=True)
class Case:
    function: Function
    metric: str
    budget: float

    def show(self, value: float) -> str:
        return f"{value:.3g}" if self.metric == "max_abs" else f"{100 * value:.3g}%"

    def __str__(self) -> str:
        return f"{self.function.name}, {self.metric} {self.show(self.budget)}"


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    megabytes: float


class Workspace:
    """A folder with a copy of the case's source, and a store of its own."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._folder = tempfile.TemporaryDirectory(prefix="approxcc-accuracy-")
        self._path = Path(self._folder.name)
        self.source = f"{case.function.name}.cu"
        self.flags = ["-arch=sm_90", "--approx-force", "--approx-store=store"]
        clauses = f"metric({case.metric}) error({case.budget})"
        text = re.sub(r"metric\(\w+\) error\(.*?\)", clauses, (HERE / "functions" / self.source).read_text())
        (self._path / self.source).write_text(text)

    def close(self) -> None:
        self._folder.cleanup()

    def run(self, *arguments: str) -> Usage:
        """Runs approxcc, whose output goes to the file 'stdout'."""
        start = time.monotonic()
        with (self._path / "stdout").open("w") as stdout, (self._path / "stderr").open("w") as stderr:
            process = subprocess.Popen([APPROXCC, *arguments], cwd=self._path, stdout=stdout, stderr=stderr)
        _, status, usage = os.wait4(process.pid, 0)  # Unlike Popen.wait, it tells what the process used.
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise RuntimeError(
                f"approxcc {' '.join(arguments)} failed:\n{(self._path / 'stderr').read_text()}"
            )
        return Usage(time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)

    def fit(self, seed: int, rows: int | None = None) -> Usage:
        """Fits to so many samples of the reference or, with none, to what approxcc samples itself."""
        function, options = self._case.function, ["--seed", str(seed)]
        if rows := rows or (65536 if function.profile else None):
            inputs = function.draw(rows, np.random.default_rng([seed, 1]))
            self._save("samples.npy", function.inputs + function.outputs, [*inputs, *function.exact(*inputs)])
            options += ["--samples", "samples.npy"]
        return self.run("fit", self.source, *options, "--", *self.flags)

    def region(self) -> Any:
        self.run("regions", self.source, "--json", "--", *self.flags)
        return json.loads((self._path / "stdout").read_text())["regions"][0]

    def measure(self, seed: int, points: int) -> tuple[float, float]:
        """The worst output's error on fresh points, and the share of them that took the exact path."""
        function = self._case.function
        inputs = function.draw(points, np.random.default_rng([seed, 2]))
        self._save("fresh.npy", function.inputs, list(inputs))
        self.run("eval", self.source, "--input", "fresh.npy", "--", *self.flags)
        columns = [*((name, "f8") for name in function.outputs), ("path", "S8")]
        table = np.loadtxt(self._path / "stdout", columns, delimiter=",", skiprows=1)
        pairs = zip(function.outputs, function.exact(*inputs), strict=True)
        errors = [error(self._case.metric, exact, table[name]) for name, exact in pairs]
        return float(np.max(errors)), float(np.mean(table["path"] == b"exact"))

    def _save(self, name: str, names: tuple[str, ...], columns: list[Array]) -> None:
        np.save(self._path / name, np.rec.fromarrays(columns, dtype=[(each, "<f8") for each in names]))
