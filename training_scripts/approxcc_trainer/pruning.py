"""Finds inputs that a fitted network can do without, such as a solver's first guess. They stay guarded."""

import math
from dataclasses import replace

from .acceptance import load
from .candidate import Candidate
from .encoding import Encoding
from .network import FEATURES_PER_STEP
from .trial import Problem

SLACK = 1.05  # A new fit makes up for this much more error.


def without_idle_inputs(problem: Problem, candidate: Candidate) -> Encoding | None:
    """Its encoding without the inputs that hardly change its error, if that saves a tensor-core step."""
    choose, features = problem.dataset.choose, candidate.encoding.features

    def load_without(inputs: set[int]) -> float:
        return load(problem.job, choose, _held_at_mean(candidate, inputs).outputs(choose.rows)[0])

    if len(features) <= FEATURES_PER_STEP or any(feature.pairs for feature in features):
        return None
    limit, idle = SLACK * load_without(set()), set[int]()
    alone = {index: load_without({index}) for index in {feature.input for feature in features}}
    for index in sorted(alone, key=alone.__getitem__)[:-1]:
        if load_without(idle | {index}) > limit:
            break
        idle.add(index)
    kept = tuple(feature for feature in features if feature.input not in idle)
    return replace(candidate.encoding, features=kept) if _steps(len(kept)) < _steps(len(features)) else None


def _steps(features: int) -> int:
    return math.ceil(features / FEATURES_PER_STEP)


def _held_at_mean(candidate: Candidate, inputs: set[int]) -> Candidate:
    """Features are centred, so 0 is their mean."""
    features = tuple(
        replace(each, scale=0.0) if each.input in inputs else each for each in candidate.encoding.features
    )
    return replace(candidate, encoding=replace(candidate.encoding, features=features))
