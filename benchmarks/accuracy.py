"""The accuracy benchmark. It needs no GPU, and prints Markdown tables. docs/training.md has the figures."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Any

import joblib

from references import BLACK_SCHOLES, CUBIC_ROOT, KINEMATICS, PLANCK, PUT
from workspace import Case, Workspace

TABLE = (
    Case(PUT, "l2", 0.0025),
    Case(PUT, "l2", 0.0012),
    Case(BLACK_SCHOLES, "l1", 0.0007),
    Case(CUBIC_ROOT, "l1", 0.001),
    Case(CUBIC_ROOT, "l2", 0.001),
    Case(KINEMATICS, "l1", 0.002),
    Case(PLANCK, "p99_rel", 0.01),
    Case(PLANCK, "p99_rel", 0.002),
)
HONESTY = (
    Case(BLACK_SCHOLES, "l2", 0.005),
    Case(BLACK_SCHOLES, "max_abs", 0.25),
    Case(CUBIC_ROOT, "l1", 0.001),
    Case(CUBIC_ROOT, "l2", 0.001),
    Case(KINEMATICS, "l1", 0.005),
    Case(PLANCK, "mean_rel", 0.005),
    Case(PLANCK, "p99_rel", 0.01),
    Case(PLANCK, "max_rel", 0.02),
)
MAX_EXACT_SHARE = 0.02


@dataclass(frozen=True)
class Outcome:
    model: Any  # As `regions --json` gives it, or None.
    cpu_seconds: float
    error: float = 0.0
    exact_share: float = 0.0


def fit_and_measure(case: Case, seed: int, points: int) -> Outcome:
    with closing(Workspace(case)) as workspace:
        usage = workspace.fit(seed)
        model = workspace.region().get("model")
        return Outcome(model, usage.cpu_seconds, *(workspace.measure(seed, points) if model else ()))


def outcomes(runs: list[tuple[Case, int]], options: argparse.Namespace) -> Iterator[Outcome]:
    jobs = (joblib.delayed(fit_and_measure)(case, seed, options.points) for case, seed in runs)
    yield from joblib.Parallel(options.jobs, return_as="generator")(jobs)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*titles: str) -> None:
    row(*titles)
    row(*["---"] * len(titles))


def table(options: argparse.Namespace) -> bool:
    header("Function and budget", "Network", "Reported", "Fresh points", "Exact path", "Fit, CPU s")
    results = list(outcomes([(case, 0) for case in TABLE], options))
    for case, each in zip(TABLE, results, strict=True):
        if each.model:
            reported = max(output["error"] for output in each.model["errors"])
            figures = (case.show(reported), case.show(each.error), f"{each.exact_share:.2%}")
            row(case, each.model["network"], *figures, f"{each.cpu_seconds:.0f}")
        else:
            row(case, "none", "", "", "", f"{each.cpu_seconds:.0f}")
    pairs = zip(TABLE, results, strict=True)
    return all(
        each.model and each.error <= case.budget and each.exact_share <= MAX_EXACT_SHARE
        for case, each in pairs
    )


def honesty(options: argparse.Namespace) -> bool:
    header("Function and budget", "Accepted", "Missed", "Largest error / budget", "Largest exact share")
    cases = [case for start in options.cases for case in HONESTY if str(case).startswith(start)]
    results = outcomes([(case, seed) for case in cases for seed in range(options.seeds)], options)
    honest = True
    for case in cases:
        accepted = [each for each in islice(results, options.seeds) if each.model]
        missed = sum(not each.error <= case.budget for each in accepted)
        largest = max((each.error / case.budget for each in accepted), default=0)
        share = max((each.exact_share for each in accepted), default=0)
        row(case, f"{len(accepted)} of {options.seeds}", missed, f"{largest:.2f}", f"{share:.2%}")
        honest &= missed == 0 or case.metric.startswith("max_")
    return honest


def scaling(_: argparse.Namespace) -> bool:
    header("Samples", "Network", "Fit, CPU s", "Peak memory, MB")
    for rows in (10**5, 10**6, 10**7):
        with closing(Workspace(Case(BLACK_SCHOLES, "l2", 0.005))) as workspace:
            usage = workspace.fit(0, rows)
            row(
                f"{rows:,}",
                workspace.region()["model"]["network"],
                f"{usage.cpu_seconds:.1f}",
                f"{usage.megabytes:.0f}",
            )
    return True


def first_compile(_: argparse.Namespace) -> bool:
    header("Compile of the put at 1%", "Seconds", "CPU s")
    with closing(Workspace(Case(PUT, "l2", 0.01))) as workspace:
        for name in ("first", "second"):
            usage = workspace.run("-c", workspace.source, *workspace.flags)
            row(name, f"{usage.seconds:.1f}", f"{usage.cpu_seconds:.1f}")
        return bool(workspace.region()["state"] == "approximated")


PARTS: dict[str, Callable[[argparse.Namespace], bool]] = {
    "table": table,
    "honesty": honesty,
    "scaling": scaling,
    "first-compile": first_compile,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="The status is 1 if a budget is missed.")
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--points", type=int, default=10**6, help="fresh points for each model")
    parser.add_argument("--seeds", type=int, default=20, help="seeds for each case of 'honesty'")
    parser.add_argument("--cases", nargs="+", default=[""], help="how the cases of 'honesty' to run start")
    parser.add_argument("--jobs", type=int, default=1, help="cases to run at once")
    options = parser.parse_args()
    return 0 if PARTS[options.part](options) else 1


if __name__ == "__main__":
    sys.exit(main())
