"""Asks the exact code for more samples."""

import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from .candidate import Candidate
from .dataset import Dataset, HeldOut
from .domain import contains
from .doubt import badness
from .job import Input, Job
from .samples import MAX_CELLS, Rows, join
from .values import Array, is_whole, round_to_type

WORST_CALLS = 128
NEW_CALLS = 4096
MAX_DRAWN = 3 << 18
DRAWN_COST = 3e8  # Picoseconds of exact code on the GPU, which are a few seconds on a CPU.
TIME_LIMIT_SECONDS = 300


class OracleError(Exception):
    """The exact code gave no answer."""


def ask(job: Job, inputs: Array) -> Array:
    with tempfile.TemporaryDirectory(prefix="approxcc-oracle-") as folder:
        question, answer = Path(folder, "inputs"), Path(folder, "outputs")
        try:
            inputs.T.astype("<f8").tofile(question)
            command = [*(job.oracle or ()), str(question), str(answer)]
            subprocess.run(
                command, check=True, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIME_LIMIT_SECONDS
            )
            return np.fromfile(answer, "<f8").reshape(inputs.shape[1], len(job.outputs)).T
        except subprocess.CalledProcessError as error:
            raise OracleError(f"it ended with status {error.returncode}") from error
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            raise OracleError(str(error)) from error


def resample_worst(job: Job, dataset: Dataset, candidate: Candidate, random: np.random.Generator) -> Dataset:
    """Adds calls to fit, scattered round those on which the candidate does worst."""
    fit = dataset.fit
    worst = np.concatenate(
        [_worst(job, rows, candidate, WORST_CALLS).inputs for rows in (fit, fit[fit.typical])], 1
    )
    inputs = random.choice(worst, NEW_CALLS, axis=1)
    reach = 10 ** random.uniform(-2.5, -1, NEW_CALLS)
    for row, known, span in zip(inputs, np.sort(fit.inputs[:, fit.typical]), dataset.domain, strict=True):
        if not span.values:  # A step in rank suits any distribution.
            ranks = np.searchsorted(known, row) + random.normal(size=NEW_CALLS) * reach * len(known)
            ranks = len(known) - np.abs(len(known) - np.abs(ranks))  # Steps bounce off the ends.
            row[:] = np.interp(ranks, np.arange(len(known)), known)
    return _with_more_to_fit(dataset, _new_rows(job, dataset, inputs), random)


def can_draw(job: Job, rows: Rows) -> bool:
    """Whether more calls like these can be made up: they were spread evenly over declared ranges."""
    if job.oracle is None or job.boundary_rows == 0 or not all(given.range for given in job.inputs):
        return False
    levels = (np.arange(256) + 0.5) / 256
    for given, column in zip(job.inputs, np.sort(rows.inputs[:, rows.typical]), strict=True):
        even = round_to_type(_spread(given, levels), given.type)
        shares = [np.searchsorted(each, even, "right") / len(each) for each in (column, even)]
        if np.abs(shares[0] - shares[1]).max() > 0.04:
            return False
    return True


def explore_tail(job: Job, dataset: Dataset, candidate: Candidate, random: np.random.Generator) -> Dataset:
    """Draws many more calls: the worst of some join the fit, and every choice must hold on the others."""
    count = int(np.clip(DRAWN_COST / (job.exact_cost or DRAWN_COST / MAX_DRAWN), MAX_DRAWN / 8, MAX_DRAWN))
    count = min(count, MAX_CELLS // (len(job.inputs) + len(job.outputs)))
    even = random.random((len(job.inputs), count))
    # Trouble hides beside faces and corners, at any scale, so some calls crowd towards them.
    inset = 10 ** random.uniform(-4, -1, (len(job.inputs), count // 16))
    edgy = np.choose(random.choice([0, 0, 1, 2], inset.shape), [random.random(inset.shape), inset, 1 - inset])
    confirm, mined = [dataset.confirm.rows], []
    for places, typical in ((even, True), (edgy, False)):
        inputs = np.array([_spread(given, row) for given, row in zip(job.inputs, places, strict=True)])
        rows = _new_rows(job, dataset, inputs, typical)
        to_mine = rows.groups() % 3 == 0
        confirm.append(rows[~to_mine])
        mined.append(_worst(job, rows[to_mine], candidate, NEW_CALLS // 2))
    return replace(
        _with_more_to_fit(dataset, join(*mined), random), confirm=HeldOut(join(*confirm)), jumps={}
    )


def _spread(given: Input, places: Array) -> Array:
    """Maps 0 to 1 onto the declared range."""
    assert given.range is not None
    low, high = given.range.low, given.range.high
    if given.range.log:
        return np.asarray(np.exp(np.log(low) * (1 - places) + np.log(high) * places))
    margin = 0.5 if is_whole(given.type) else 0.0  # So that rounding gives the ends their share.
    return np.asarray((low - margin) * (1 - places) + (high + margin) * places)


def _worst(job: Job, rows: Rows, candidate: Candidate, count: int) -> Rows:
    scores = badness(job, rows.outputs, candidate.outputs(rows)[0])
    return rows[np.argsort(-scores, kind="stable")[:count]]


def _new_rows(job: Job, dataset: Dataset, inputs: Array, typical: bool = False) -> Rows:
    """The calls that lie in the domain and are in no part of the dataset yet, with their outputs."""
    inputs = np.array([round_to_type(row, given.type) for row, given in zip(inputs, job.inputs, strict=True)])
    inputs = inputs[:, contains(dataset.domain, inputs)]
    rows = Rows(inputs, ask(job, inputs), np.full(inputs.shape[1], typical)).that_write()
    groups = join(rows, dataset.fit, dataset.choose.rows, dataset.report.rows).groups()
    return rows[~np.isin(groups[: len(rows)], groups[len(rows) :], kind="table")]


def _with_more_to_fit(dataset: Dataset, rows: Rows, random: np.random.Generator) -> Dataset:
    fit = join(dataset.fit, replace(rows, typical=np.zeros(len(rows), bool)))
    return replace(dataset, fit=fit[random.permutation(len(fit))])
