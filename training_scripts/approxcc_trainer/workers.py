"""Runs trials side by side, on idle cores or on a Dask cluster."""

import fcntl
import importlib
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Event

import joblib

from .job import JobError
from .trial import Fit, Problem, Trial, run_trial

CONNECT_SECONDS = 10


class Workers:
    """Threads of this process. They start at once, and the arithmetic releases the interpreter's lock."""

    def __init__(self, count: int | None = None) -> None:
        self._count = count

    def run(self, problem: Problem, trials: list[Trial]) -> list[Fit]:
        """The fits in order, up to the first that meets the budget."""
        cancelled = Event()

        def run_unless_cancelled(trial: Trial) -> Fit | None:
            return None if cancelled.is_set() else run_trial(problem, trial, cancelled)

        with idle_cores(len(trials)) as idle:
            parallel = joblib.Parallel(
                min(self._count or idle, len(trials)), backend="threading", return_as="generator"
            )
            results = parallel(joblib.delayed(run_unless_cancelled)(trial) for trial in trials)
            fits = _until_accepted(results)
            cancelled.set()
            for _ in results:
                pass
        return fits


class DaskWorkers(Workers):
    def run(self, problem: Problem, trials: list[Trial]) -> list[Fit]:
        parallel = joblib.Parallel(-1, batch_size=1)
        return _until_accepted(
            parallel(joblib.delayed(_run_on_one_thread)(problem, trial) for trial in trials)
        )


def _run_on_one_thread(problem: Problem, trial: Trial) -> Fit:
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)
    return run_trial(problem, trial)


def _until_accepted(results: Iterable[Fit]) -> list[Fit]:
    fits = []
    for fit in results:
        fits.append(fit)
        if fit.load <= 1:
            break
    return fits


@contextmanager
def dask_workers(address: str) -> Iterator[Workers]:
    try:
        distributed = importlib.import_module("distributed")
    except ImportError as error:
        raise JobError("--scheduler needs Dask: pip install 'approxcc[dask]'") from error
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS)
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise JobError(f"cannot use the Dask scheduler at {address}: {error}") from error
    with client, joblib.parallel_config(backend="dask"):
        yield DaskWorkers()


@contextmanager
def idle_cores(wanted: int) -> Iterator[int]:
    """Claims up to `wanted` cores that no other trainer or program uses. One is always granted."""
    cores = joblib.cpu_count()
    if re.search(r"(^|\s)(-j|--jobserver)", os.environ.get("MAKEFLAGS", "")):
        wanted = 1  # make has given this compile one job, and the other cores to other jobs.
    wanted = min(wanted, cores - _other_running_threads())
    with ExitStack() as locks:
        claimed = 0
        for core in range(cores):
            if claimed < max(wanted, 1):
                claimed += _claim(core, locks)
        yield max(claimed, 1)


def _claim(core: int, locks: ExitStack) -> bool:
    path = Path(tempfile.gettempdir(), f"approxcc-{os.getuid()}-core-{core}.lock")
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600)
        locks.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


def _other_running_threads() -> int:
    with suppress(OSError, ValueError, IndexError):
        return max(int(Path("/proc/loadavg").read_text().split()[3].partition("/")[0]) - 1, 0)
    return 0
