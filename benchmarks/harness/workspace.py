"""Where a study builds and runs its programs."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .tools import approxcc_path, in_parallel, run


@contextmanager
def work_folder(kept: Path | None = None) -> Iterator[Path]:
    """That folder, or else a temporary one."""
    with tempfile.TemporaryDirectory(prefix="approxcc-study-") as temporary:
        folder = kept or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        yield folder


@dataclass(frozen=True)
class Workspace:
    """One source with its flags and its store. Commands run in `folder`, and paths may start there."""

    folder: Path
    source: Path | str
    flags: tuple[str, ...]
    store: Path | str = "store"

    def with_store(self, store: Path | str, *flags: str) -> "Workspace":
        return replace(self, store=store, flags=(*self.flags, *flags))

    def compile_command(self, *options: str) -> list[object]:
        return [approxcc_path(), self.source, *self._all_flags(), *options]

    def subcommand(self, name: str, *options: object) -> list[object]:
        return [approxcc_path(), name, self.source, *options, "--", *self._all_flags()]

    def build(self, program: str, *flags: str) -> None:
        self._run_showing_messages(self.compile_command(*flags, "-o", program))

    def build_all(self, programs: dict[str, list[str]]) -> None:
        """Side by side, each with its own further flags."""
        in_parallel(lambda program: self.build(program, *programs[program]), programs)

    def approxcc(self, name: str, *options: object) -> str:
        return self._run_showing_messages(self.subcommand(name, *options))

    def regions(self) -> list[Any]:
        return list(json.loads(self.approxcc("regions", "--json"))["regions"])

    def run(self, program: str, *arguments: object, **variables: object) -> str:
        """What a program of this folder prints, with those variables in its environment."""
        environment = os.environ | {name: str(value) for name, value in variables.items()}
        return str(run([self.folder / program, *arguments], cwd=self.folder, env=environment).stdout)

    def _all_flags(self) -> list[str]:
        return [*self.flags, f"--approx-store={self.store}"]

    def _run_showing_messages(self, command: list[object]) -> str:
        return str(run(command, cwd=self.folder, stderr=None).stdout)
