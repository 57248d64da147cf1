"""From samples to a verdict."""

from dataclasses import replace

import numpy as np

from .arithmetic.search import fit_copy
from .domain import contains, declared_domain
from .gauges import as_fitted, gauged
from .job import Job
from .margins import with_margins
from .model import Json
from .networks import fit_network
from .oracle import OracleError
from .progress import Progress
from .samples import Rows, read_samples
from .table.search import fit_table
from .workers import Workers


def train(job: Job, workers: Workers, progress: Progress) -> Json:
    """The result in its file format. Raises JobError if the samples cannot be used."""
    with np.errstate(all="ignore"):  # Overflows become infinite errors, which the metrics report.
        samples = read_samples(job)
        declared = samples[contains(declared_domain(job), samples.inputs)]
        job = gauged(job, declared)
        samples = as_fitted(job, samples)
        if np.isnan(declared.inputs[:, declared.usable]).all(axis=1).any():
            job = replace(job, oracle=None)  # Made-up calls might read what no sample did.
        elif job.routine and not job.oracle:
            job = replace(job, oracle=tuple(job.routine["interpreter"]))
        try:
            return _fit(job, with_margins(job, samples), workers, progress)
        except OracleError as error:
            # The guard was as wide as more samples would have justified, so all starts again.
            progress.note(f"going on without more samples, since running the region failed: {error}")
            return _fit(replace(job, oracle=None), samples, workers, progress)


def _fit(job: Job, samples: Rows, workers: Workers, progress: Progress) -> Json:
    if job.technique == "network":
        return fit_network(job, samples, workers, progress)
    return fit_table(job, samples) if job.technique == "table" else fit_copy(job, samples)
