"""More candidates for the tuner, which judges by a program's own error and time and not by the region's."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .candidate import Candidate
from .dataset import Dataset
from .trial import Fit

TUNED_SHARES = (0.002, 0.01, 0.05)
DOUBTING_NETWORKS = 2


def alternatives(dataset: Dataset, fits: list[Fit]) -> list[Candidate]:
    """The unbeaten networks, and the best that doubt, at each share."""
    plain = _unbeaten([fit for fit in fits if not fit.candidate.encoding.doubt], lambda fit: fit.load)
    doubting = _unbeaten([fit for fit in fits if fit.candidate.encoding.doubt], lambda fit: max(fit.load, 1))
    return [
        *(fit.candidate for fit in plain),
        *(each for fit in doubting[-DOUBTING_NETWORKS:] for each in _at_each_share(dataset, fit.candidate)),
    ]


def _unbeaten(fits: list[Fit], error: Callable[[Fit], float]) -> list[Fit]:
    """By rising cost of the network alone, those that are more accurate than every cheaper one."""
    kept, least = [], math.inf
    for fit in sorted(fits, key=lambda fit: (fit.candidate.network_cost, fit.load)):
        if error(fit) < least:
            kept.append(fit)
            least = error(fit)
    return kept


def _at_each_share(dataset: Dataset, candidate: Candidate) -> list[Candidate]:
    ranks = candidate.results(dataset.fit.inputs[:, dataset.fit.typical])[-1]
    thresholds = np.quantile(ranks, 1 - np.array(TUNED_SHARES)).astype(np.float32)
    return [replace(candidate, doubt_threshold=float(each)) for each in thresholds]
