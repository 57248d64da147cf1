"""One benchmark's files, and the commands that tune, build and run it."""

import json
import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import tools
from .benchmark import Benchmark, Case, Run
from .results import EXACT, FAST_MATH, network_share
from .tools import ROOT, StepError, approxcc_path

UNTUNED = "untuned"
COUNTING = " counting"  # After a budget: its build with run-time control.
RUN_SECONDS = 600
TUNING_SECONDS = 240


@dataclass(frozen=True)
class Settings:
    work: Path  # For programs, their files and logs.
    stores: Path  # Holds a store for each benchmark.
    arch: str
    tiny: bool
    tuning_seconds: int


class Bench:
    def __init__(self, benchmark: Benchmark, settings: Settings) -> None:
        self.benchmark, self._settings = benchmark, settings
        self.folder = settings.work / benchmark.name
        self.store = settings.stores / benchmark.name
        self.choices: dict[str, str] = {}  # By budget, as far as they are built.

    def prepare(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "log").write_text("")
        self.benchmark.prepare(self.folder, self._settings.tiny)

    def forget_tuning(self) -> None:
        if self.store.exists():
            shutil.rmtree(self.store)

    def is_tuned(self) -> bool:
        """Whether the store has a finished search of today's code, at every budget."""
        try:
            records = [self._select(budget) for budget in reversed(self.benchmark.budgets)]
        except StepError:
            return False
        return bool(records[-1]["complete"])

    def tune(self, *options: str, subcommand: str = "tune") -> str:
        run = Run(self.folder, self._output("tuning"), True, self._settings.tiny)
        command = shlex.join(map(_short, self.benchmark.arguments(run)))
        limit = ["--time-limit", str(self._settings.tuning_seconds)]
        budgets = ["--error", ",".join(self.benchmark.budgets)]
        return self._subcommand(
            subcommand,
            "--run",
            f"{{}} {command}",
            *budgets,
            *map(_short, self.benchmark.quality(run)),
            *limit,
            *options,
        )

    def build_exact(self, build: str) -> None:
        self._compile(build, "--approx-off", *(["--use_fast_math"] if build == FAST_MATH else []))

    def build_as_stored(self, build: str) -> None:
        self._compile(build, "--approx-strict")

    def build_at(self, budget: str) -> None:
        """Of several budgets that were tuned for. The store is left as `tune` left it."""
        self._select(budget)
        self._compile(budget)
        self._select(self.benchmark.budgets[0])

    def build_untuned(self) -> float:
        """Returns the largest of the pragmas' budgets."""
        self._compile(UNTUNED)
        regions = json.loads(self._subcommand("regions", "--json"))["regions"]
        self.choices[UNTUNED] = "; ".join(
            each["model"][each["technique"]] if "model" in each else EXACT for each in regions
        )
        return float(max(each["budget"] for each in regions))

    def build_tuned(self) -> None:
        """The first budget comes last, so that the store is left as `tune` left it."""
        first_with_trial: dict[int, str] = {}
        for budget in reversed(self.benchmark.budgets):
            record = self._select(budget)
            choice = record["choices"][record["selected"]]
            settings: dict[str, str] = choice["settings"]
            named = [f"{region}: {setting}" for region, setting in settings.items() if setting != EXACT]
            self.choices[budget] = "; ".join(named if len(settings) > 1 else settings.values()) or EXACT
            alike = first_with_trial.setdefault(choice["trial"], budget)
            builds = {"": [], COUNTING: ["--approx-control"]} if named else {"": []}
            for kind, options in builds.items():
                if alike == budget:
                    self._compile(budget + kind, *options)
                else:
                    shutil.copy(self._path(alike + kind), self._path(budget + kind))

    def measured_run(self, build: str, case: str = "") -> Run:
        return Run(self.folder, self._output(f"{build} {case}".strip()), False, self._settings.tiny)

    def run(self, build: str, case: Case | None = None) -> str:
        """What the program prints."""
        case = case or Case("", (), ())
        run = self.measured_run(build, case.name)
        run.output.unlink(missing_ok=True)
        extra = case.tiny_arguments if run.tiny and case.tiny_arguments is not None else case.arguments
        command = [str(self._path(build)), *self.benchmark.arguments(run), *extra]
        return self._execute(command, RUN_SECONDS, dict(case.variables))

    def exact_share(self, budget: str) -> float | None:
        """Of the approximated regions' calls in a measured run, as run-time control counts them."""
        if self.choices[budget] == EXACT:
            return 1.0
        build = budget + COUNTING
        statistics = self._path(build).with_suffix(".json")
        statistics.unlink(missing_ok=True)
        command = [str(self._path(build)), *self.benchmark.arguments(self.measured_run(build))]
        self._execute(command, RUN_SECONDS, {"APPROXCC_STATS": str(statistics)})
        # Matrix regions keep no counts.
        regions = json.loads(statistics.read_text())["regions"] if statistics.exists() else []
        share = network_share([region["calls"] for region in regions])
        return None if share is None else 1 - share

    def _select(self, budget: str) -> Any:
        return json.loads(self._subcommand("tune", "--select", budget, "--json"))

    def _path(self, build: str) -> Path:
        return self.folder / build.replace(" ", "_").replace(".", "_").replace("%", "pc").replace("/", "_")

    def _output(self, build: str) -> Path:
        return self._path(build).with_suffix(self.benchmark.output_suffix)

    def _flags(self) -> list[str]:
        return [
            "-O0" if self._settings.tiny else "-O3",  # It only affects host code.
            f"-arch={self._settings.arch}",
            *self.benchmark.flags,
            f"--approx-store={_short(self.store)}",
        ]

    def _sources(self) -> list[str]:
        return [_short(source) for source in self.benchmark.sources]

    def _compile(self, build: str, *options: str) -> None:
        self._execute(
            [str(approxcc_path()), *self._sources(), *self._flags(), *options, "-o", str(self._path(build))]
        )

    def _subcommand(self, name: str, *options: str) -> str:
        return self._execute([str(approxcc_path()), name, *self._sources(), *options, "--", *self._flags()])

    def _execute(
        self, command: list[str], seconds: int | None = None, variables: dict[str, str] | None = None
    ) -> str:
        log = self.folder / "log"
        with log.open("a") as errors:
            print("$", shlex.join(command), file=errors, flush=True)
            environment = os.environ | (variables or {})
            try:
                done = tools.run(
                    command, check=False, stderr=errors, cwd=ROOT, env=environment, timeout=seconds
                )
            except subprocess.TimeoutExpired as error:
                raise StepError(str(error)) from error
            errors.write(done.stdout if len(done.stdout) < 4000 else "")
        if done.returncode:
            ending = "\n".join(log.read_text(errors="replace").splitlines()[-8:])
            raise StepError(
                f"{Path(command[0]).name} ended with status {done.returncode}; {log} ends:\n{ending}"
            )
        return str(done.stdout)


def _short(word: Path | str) -> str:
    """With paths from the project's root, since the tuner's record of its command is committed."""
    return str(word).replace(f"{ROOT}/", "")
