"""Fits a model that a program can load in place of the one that it was built with."""

from dataclasses import replace

import numpy as np

from .cost import Design
from .dataset import Dataset
from .examination import examine
from .job import Job, Shape
from .objective import fittable
from .plan import ATTEMPTS
from .transforms import encoding_like
from .trial import Fit, Problem, Trial
from .workers import Workers


def fits_in_shape(job: Job, shape: Shape, dataset: Dataset, workers: Workers) -> tuple[list[Fit], Dataset]:
    """Attempts at the one design, with the same transforms, and the samples with what the attempts added."""
    encoding = encoding_like(job, shape, dataset.domain, dataset.fit[fittable(job, dataset.fit)])
    design = Design(shape.depth, shape.width, shape.activation, shape.precision)
    trials = [Trial(design, attempt) for attempt in range(ATTEMPTS if design.depth else 1)]
    random = np.random.default_rng([job.seed, 1])
    for _ in range(ATTEMPTS):
        *fits, last = workers.run(Problem(job, dataset, encoding), trials)
        if last.load > 1 or not job.oracle:
            break
        last, dataset = examine(job, dataset, last, random)
        if last.load <= 1:
            break
        trials = [replace(last.trial, start=last.unrounded)]
    return [*fits, last], dataset
