"""Samples all that the guard admits, and not only where the given samples happen to be."""

from dataclasses import replace

import numpy as np

from .dataset import Dataset, HeldOut
from .job import Job
from .oracle import affordable, new_rows, with_more_to_fit
from .placing import calls_near, spread_calls

COVERING_CALLS = 32768


def covered(job: Job, dataset: Dataset, always: bool = False) -> Dataset:
    """Half of the new calls are fitted, and a choice must hold on the others. Raises OracleError.

    Under a metric that bounds no single call, it adds them only if asked to `always`.
    """
    if not job.oracle or not (always or job.bounds_every_call):
        return dataset
    random = np.random.default_rng([job.seed, 2])
    domain, count = dataset.domain, affordable(job, COVERING_CALLS)
    if not job.recorded and not any(span.is_wide_and_positive for span in domain):
        return dataset
    inputs = spread_calls(domain, count, random)
    if dataset.admits(inputs).mean() < 0.5:  # Even calls seldom fall into a thin neighbourhood.
        seeds = random.choice(dataset.fit.inputs, 2 * count, axis=1)
        inputs = np.hstack(
            [inputs, calls_near(domain, seeds, 10 ** random.uniform(-3, -0.5, 2 * count), random)]
        )
    rows = new_rows(job, dataset, inputs[:, dataset.admits(inputs)][:, :count], typical=True)
    if len(rows) < 2:
        return dataset
    is_fitted = rows.groups() % 2 == 0
    return replace(with_more_to_fit(dataset, rows[is_fitted], random), cover=HeldOut(rows[~is_fitted]))
