"""Fits a model that a program can load in place of the one that it was built with."""

from .cost import Design
from .dataset import Dataset
from .job import Job, Shape
from .objective import fittable
from .plan import ATTEMPTS
from .transforms import encoding_like
from .trial import Fit, Problem, Trial
from .workers import Workers


def fits_in_shape(job: Job, shape: Shape, dataset: Dataset, workers: Workers) -> list[Fit]:
    """Attempts at the one design, with the same transforms."""
    encoding = encoding_like(job, shape, dataset.domain, dataset.fit[fittable(job, dataset.fit)])
    design = Design(shape.depth, shape.width, shape.activation, shape.precision)
    attempts = ATTEMPTS if design.depth else 1
    return workers.run(Problem(job, dataset, encoding), [Trial(design, each) for each in range(attempts)])
