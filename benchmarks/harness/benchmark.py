"""What the runner needs to know of a benchmark. timing.py says what its program prints."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from .results import Figure, Result

BUDGETS = ("0.1%", "1%", "10%")
TIGHT, TIGHTEST = "0.01%", "0.0001%"  # Code in float is itself further off than the second.
SUITE = "suite"


@dataclass(frozen=True)
class Run:
    """What a program is run for."""

    folder: Path  # The benchmark's own, where `prepare` wrote.
    output: Path  # Where the program is to write its results. It ends in `Benchmark.output_suffix`.
    tuning: bool  # The tuner sees one set of inputs, and the measurement another.
    tiny: bool  # The smallest size that shows the program to be right. Its times mean nothing.


@dataclass(frozen=True)
class Case:
    """More arguments for the measured run, such as another size. Only its time and figures are kept."""

    name: str
    arguments: tuple[str, ...]
    builds: tuple[str, ...]  # "exact", "fast math" or budgets.
    variables: tuple[tuple[str, str], ...] = ()  # For the program's environment.
    tiny_arguments: tuple[str, ...] | None = None  # In place of `arguments`, where those are too much.


@dataclass(frozen=True)
class Errors:
    """A build's, as fractions."""

    own: float  # In the benchmark's metric.
    each: float | None = None  # Of the worst output, where the results are real numbers.


@dataclass(frozen=True, kw_only=True)
class Benchmark(ABC):
    name: str
    title: str
    sources: tuple[Path, ...]
    flags: tuple[str, ...] = ()  # nvcc's, besides the optimisation level and the architecture.
    metric: str = "l2"
    budgets: tuple[str, ...] = BUDGETS
    exact_tolerance: float = 1e-4  # Against the reference: a tenth of the tightest usual budget.
    cases: tuple[Case, ...] = ()
    output_suffix: str = ".npy"
    group: str = SUITE  # `run.py GROUP` runs its members.

    def prepare(self, folder: Path, tiny: bool) -> None:  # noqa: B027
        """Writes the files that the program reads. It must not use the GPU."""

    @abstractmethod
    def arguments(self, run: Run) -> list[str]:
        """The program's command line."""

    def quality(self, run: Run) -> list[str]:
        """The options that tell `approxcc tune` how to judge that run."""
        return ["--output", str(run.output), "--metric", self.metric]

    @abstractmethod
    def errors(self, runs: dict[str, Run]) -> dict[str, Errors]:
        """Each build's errors against an independent reference. "exact" is among the builds."""

    def figures(self, result: Result) -> list[Figure]:
        """What to report besides each build's time and error."""
        return []
