"""Asks the exact code for more samples."""

import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from .candidate import Candidate
from .dataset import Dataset
from .domain import contains
from .doubt import badness
from .job import Job
from .samples import Rows, join
from .values import Array, round_to_type

WORST_CALLS = 256
NEW_CALLS = 4096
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
    worst = np.argsort(-badness(job, fit.outputs, candidate.outputs(fit)[0]), kind="stable")[:WORST_CALLS]
    inputs = fit.inputs[:, random.choice(worst, NEW_CALLS)]
    reach = 10 ** random.uniform(-2.5, -1, NEW_CALLS)
    for row, known, span in zip(inputs, np.sort(fit.inputs), dataset.domain, strict=True):
        if not span.values:  # A step in rank suits any distribution.
            ranks = np.searchsorted(known, row) + random.normal(size=NEW_CALLS) * reach * len(known)
            row[:] = round_to_type(np.interp(ranks, np.arange(len(known)), known), span.input.type)
    inputs = inputs[:, contains(dataset.domain, inputs)]
    new = _unseen(Rows(inputs, ask(job, inputs), np.zeros(inputs.shape[1], bool)), dataset)
    return replace(dataset, fit=join(fit, new))


def _unseen(rows: Rows, dataset: Dataset) -> Rows:
    groups = join(rows, dataset.fit, dataset.choose.rows, dataset.report.rows).groups()
    return rows[~np.isin(groups[: len(rows)], groups[len(rows) :])]
