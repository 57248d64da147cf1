"""Takes benchmarks through the stages together, so that no reported timing has other work beside it."""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from threading import BoundedSemaphore

import joblib

from .bench import UNTUNED, Bench
from .benchmark import Benchmark, Errors, Run
from .results import EXACT, FAST_MATH, Result
from .timing import time_in_turns
from .tools import StepError

Step = Callable[[Bench], object]
CORES_FOR_A_TUNING = 3


class Stages:
    """A benchmark that fails is reported and dropped."""

    def __init__(self, benches: list[Bench], jobs: int, rounds: int) -> None:
        self.benches, self._jobs, self._rounds = benches, jobs, rounds
        self.failed: list[str] = []
        self.results: dict[str, Result] = {}
        self._start = time.monotonic()
        self._together("preparing inputs", Bench.prepare)

    def tune(self) -> None:
        # Their timed runs take turns on the GPU, so more tunings at once would only wait.
        places = BoundedSemaphore(max(self._jobs // CORES_FOR_A_TUNING, 1))

        def tune_one(bench: Bench) -> None:
            if bench.is_tuned():
                return
            bench.tune("--prepare")
            with places:
                self._say(f"tuning {bench.benchmark.name}")
                bench.tune()

        self._together("fitting and tuning", tune_one)

    def measure_tuned(self) -> None:
        self._together("building", Bench.build_tuned, *_BASELINES)
        self._time(lambda benchmark: (EXACT, FAST_MATH, *benchmark.budgets))
        self._together("counting exact calls", self._count)
        self._score()

    def measure_untuned(self) -> dict[str, float]:
        """Returns the pragmas' budgets."""
        budgets: dict[str, float] = {}
        self._together(
            "building",
            lambda bench: budgets.update({bench.benchmark.name: bench.build_untuned()}),
            *_BASELINES,
        )
        self._time(lambda _: (EXACT, FAST_MATH, UNTUNED))
        self._score()
        return budgets

    def measure_exact(self) -> None:
        self._together("building", _BASELINES[0])
        self._time(lambda _: (EXACT,))
        self._score()

    def _time(self, builds_of: Callable[[Benchmark], tuple[str, ...]]) -> None:
        def time_all(bench: Bench) -> None:
            builds = builds_of(bench.benchmark)
            result = time_in_turns({build: partial(bench.run, build) for build in builds}, self._rounds)
            for build, choice in bench.choices.items():
                result.builds[build].choice = choice
            for case in bench.benchmark.cases:
                if set(case.builds) <= set(builds) and len(builds) > 1:
                    runs = {build: partial(bench.run, build, case) for build in case.builds}
                    result.cases[case.name] = time_in_turns(runs).builds
            self.results[bench.benchmark.name] = result

        for bench in list(self.benches):
            self._attempt("timing", time_all, bench)

    def _count(self, bench: Bench) -> None:
        for budget in bench.benchmark.budgets:
            try:
                self.results[bench.benchmark.name].builds[budget].exact_share = bench.exact_share(budget)
            except StepError as error:  # The timings are worth more than this one column.
                self._fail(f"counting exact calls at {budget}", bench, error)

    def _score(self) -> None:
        self._say("comparing with the references")
        runs = [
            {build: bench.measured_run(build) for build in self.results[bench.benchmark.name].builds}
            for bench in self.benches
        ]
        jobs = [
            joblib.delayed(_errors)(bench.benchmark, each)
            for bench, each in zip(self.benches, runs, strict=True)
        ]
        outcomes = joblib.Parallel(max(min(self._jobs, len(jobs)), 1))(jobs)
        for bench, errors in zip(list(self.benches), outcomes, strict=True):
            if isinstance(errors, Exception):
                self._drop("comparing", bench, errors)
                continue
            for build, error in errors.items():
                measurement = self.results[bench.benchmark.name].builds[build]
                measurement.error, measurement.each = error.own, error.each

    def _together(self, stage: str, *steps: Step) -> None:
        self._say(stage)
        with ThreadPoolExecutor(self._jobs) as pool:
            attempts = [
                pool.submit(self._attempt, stage, step, bench, True)
                for step in steps
                for bench in list(self.benches)
            ]
        for attempt in attempts:
            attempt.result()

    def _attempt(self, stage: str, step: Step, bench: Bench, quietly: bool = False) -> None:
        if bench not in self.benches:
            return
        if not quietly:
            self._say(f"{stage} {bench.benchmark.name}")
        try:
            step(bench)
        except StepError as error:
            self._drop(stage, bench, error)

    def _drop(self, stage: str, bench: Bench, error: Exception) -> None:
        self._fail(stage, bench, error)
        self.results.pop(bench.benchmark.name, None)
        with suppress(ValueError):  # Two of its steps may fail side by side.
            self.benches.remove(bench)

    def _fail(self, stage: str, bench: Bench, error: Exception) -> None:
        self._say(f"{bench.benchmark.name} failed while {stage}: {error}")
        self.failed.append(bench.benchmark.name)

    def _say(self, text: str) -> None:
        print(f"[{time.monotonic() - self._start:4.0f} s] {text}", file=sys.stderr, flush=True)


_BASELINES: tuple[Step, ...] = (
    lambda bench: bench.build_exact(EXACT),
    lambda bench: bench.build_exact(FAST_MATH),
)


def _errors(benchmark: Benchmark, runs: dict[str, Run]) -> dict[str, Errors] | Exception:
    try:
        return benchmark.errors(runs)
    except Exception as error:  # Whatever one reference raises, the others' timings must be kept.
        return error
