"""Builds the transformer exact, tuned and forced, and runs it."""

import json
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from runner.bench import APPROXCC

from . import TRANSFORMER

EXACT, TUNED, FORCED, COUNTING = "exact", "tuned", "forced", "counting"


def output_of(*command: str | Path) -> str:
    words = list(map(str, command))
    done = subprocess.run(words, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        sys.exit(f"{shlex.join(words)} ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout


class Builds:
    """Every run gets the same `options`, since products are tiled only at sizes that were profiled."""

    def __init__(self, folder: Path, tuned_store: Path, arch: str, options: list[str]) -> None:
        self.folder, self._options = folder, options
        self._forced_store = folder / "forced-store"
        common = ["-O3", f"-arch={arch}", *TRANSFORMER.flags]
        forced = [*common, "--approx-force", f"--approx-store={self._forced_store}"]
        self._flags = {
            EXACT: [*common, "--approx-off"],
            TUNED: [*common, "--approx-strict", f"--approx-store={tuned_store}"],
            FORCED: forced,
            COUNTING: [*forced, "--approx-control"],
        }

    def build_all(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor() as pool:
            others = pool.map(self._compile, (EXACT, TUNED))
            self._fit_forced()
            list(pool.map(self._compile, (FORCED, COUNTING)))
            list(others)

    def regions(self, build: str) -> list[Any]:
        return list(json.loads(self._subcommand(build, "regions", "--json"))["regions"])

    def output(self, build: str, command: str, *options: str | Path, prefix: tuple[str, ...] = ()) -> str:
        return output_of(*prefix, self.folder / build, command, *self._options, *options)

    def figures(self, build: str, command: str, *options: str | Path) -> dict[str, str]:
        return dict(line.split(": ", 1) for line in self.output(build, command, *options).splitlines())

    def _fit_forced(self) -> None:
        """Networks are fitted first, to their whole ranges, since training soon leaves what a profile saw."""
        if self._forced_store.exists():
            shutil.rmtree(self._forced_store)
        self._subcommand(FORCED, "rewrite")
        self._subcommand(
            FORCED, "profile", "--run", "{} " + shlex.join(["train", *self._options, "--steps", "3"])
        )
        self._subcommand(FORCED, "rewrite")

    def _compile(self, build: str) -> None:
        output_of(APPROXCC, *TRANSFORMER.sources, *self._flags[build], "-o", self.folder / build)

    def _subcommand(self, build: str, name: str, *options: str) -> str:
        return output_of(APPROXCC, name, *TRANSFORMER.sources, *options, "--", *self._flags[build])
