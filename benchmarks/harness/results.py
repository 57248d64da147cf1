"""What was measured, and the file that keeps it."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from .tables import show

FORMAT_VERSION = 1
EXACT, FAST_MATH = "exact", "fast math"


def fraction(budget: str) -> float:
    return float(budget[:-1]) / 100 if budget.endswith("%") else float(budget)


def network_share(counts: list[dict[str, int]]) -> float | None:
    """Of the calls that run-time control counted in some regions. Audited calls are among the others."""
    total = sum(count for calls in counts for path, count in calls.items() if path != "audited")
    return sum(calls["network"] for calls in counts) / total if total else None


@dataclass
class Measurement:
    milliseconds: float
    figures: dict[str, float] = field(default_factory=dict)  # The other numbers that the program printed.
    error: float | None = None
    exact_share: float | None = None  # Of the regions' calls.
    choice: str = ""  # What the tuner chose.
    each: float | None = None  # The error under that metric, whatever the benchmark's own is.

    @property
    def floor_share(self) -> float | None:
        floor = self.figures.get("floor milliseconds")
        return None if floor is None else floor / self.milliseconds


@dataclass
class Result:
    gpu: str
    builds: dict[
        str, Measurement
    ]  # By "exact", "fast math" and each budget, or by the names of a study's runs.
    cases: dict[str, dict[str, Measurement]] = field(default_factory=dict)

    def speed_up(self, build: str, over: str = EXACT, case: str | None = None) -> float:
        builds = self.builds if case is None else self.cases[case]
        return builds[over].milliseconds / builds[build].milliseconds

    def build_for(self, budget: str) -> str | None:
        """That of the largest measured budget that is no larger."""
        budgets = [each for each in self.builds if each not in (EXACT, FAST_MATH)]
        return max(
            (each for each in budgets if fraction(each) <= fraction(budget)), key=fraction, default=None
        )


@dataclass(frozen=True)
class Figure:
    what: str
    value: float | None
    unit: str = "x"

    def cells(self) -> list[str]:
        return [self.what, show(self.value, self.unit)]


def save_results(path: Path, results: dict[str, Result]) -> None:
    content = {"version": FORMAT_VERSION, "results": {name: asdict(each) for name, each in results.items()}}
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps(content, indent=1) + "\n")
    draft.replace(path)


def load_results(path: Path) -> dict[str, Result]:
    """Nothing, if there is no such file."""
    if not path.exists():
        return {}
    try:
        content = json.loads(path.read_text())
        if content["version"] > FORMAT_VERSION:
            raise ValueError(f"its version, {content['version']}, is newer than this runner")
        return {name: _result(each) for name, each in content["results"].items()}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SystemExit(f"cannot read the results in {path}: {error}") from error


def _result(stored: dict[str, Any]) -> Result:
    def measurements(builds: dict[str, Any]) -> dict[str, Measurement]:
        return {name: Measurement(**each) for name, each in builds.items()}

    cases = {name: measurements(builds) for name, builds in stored["cases"].items()}
    return Result(stored["gpu"], measurements(stored["builds"]), cases)
