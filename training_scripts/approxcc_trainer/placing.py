"""Makes up inputs: all over the domain, near given calls, and where the region's code suggests trouble."""

from collections.abc import Sequence

import numpy as np

from .domain import Domain, Interval
from .formula import Formula, evaluate
from .values import Array, is_whole, round_to_type

MAX_CONSTANTS = 512
BISECTIONS = 24


def _at(span: Interval, places: Array, is_log: bool | Array) -> Array:
    """Maps 0 to 1 onto the input's values."""
    if span.values:
        return np.take(span.values, (places * len(span.values)).astype(int), mode="clip")
    margin = 0.5 * is_whole(span.input.type)  # So that rounding gives the ends their share.
    values = (span.low - margin) * (1 - places) + (span.high + margin) * places
    if span.low > 0:
        values = np.where(
            is_log, np.exp(np.log(span.low) * (1 - places) + np.log(span.high) * places), values
        )
    return np.asarray(values)


def settled(domain: Domain, inputs: Array) -> Array:
    """The nearest values that lie in the box, and that the inputs' types have."""
    return np.array(
        [
            round_to_type(np.clip(row, *span.ends), span.input.type)
            for span, row in zip(domain, inputs, strict=True)
        ]
    )


def even_calls(
    domain: Domain, count: int, random: np.random.Generator, are_log: Sequence[bool], among: Sequence[int]
) -> Array:
    """`are_log` says which of the inputs `among` are even in their logarithm."""
    logarithmic = {index for index, is_log in zip(among, are_log, strict=True) if is_log}
    return settled(
        domain,
        np.array(
            [_at(span, random.random(count), index in logarithmic) for index, span in enumerate(domain)]
        ),
    )


def spread_calls(domain: Domain, count: int, random: np.random.Generator) -> Array:
    """A wide positive range is sampled in its logarithm half of the time."""
    rows = [
        _at(span, random.random(count), random.random(count) < span.is_wide_and_positive / 2)
        for span in domain
    ]
    return settled(domain, np.array(rows))


def edge_calls(domain: Domain, count: int, random: np.random.Generator) -> Array:
    """Trouble hides beside faces and corners, at any scale."""
    inset = 10 ** random.uniform(-7, -1, (len(domain), count))
    places = np.choose(
        random.choice([0, 0, 1, 2], inset.shape), [random.random(inset.shape), inset, 1 - inset]
    )
    return settled(
        domain, np.array([_at(span, row, False) for span, row in zip(domain, places, strict=True)])
    )


def calls_near(domain: Domain, seeds: Array, reach: Array, random: np.random.Generator) -> Array:
    """One for each seed. `reach` is a share of each input's range, or of its value if that spans decades."""
    rows = []
    for span, row in zip(domain, seeds, strict=True):
        steps = (
            random.normal(size=len(row)) * reach * (random.random(len(row)) < (0.7 if len(domain) > 1 else 1))
        )
        if span.values:
            rows.append(
                np.where(random.random(len(row)) < reach + 0.02, random.choice(span.values, len(row)), row)
            )
            continue
        moved = row + steps * (span.high / 2 - span.low / 2) * 2
        is_relative = random.random(len(row)) < (0.6 if span.is_wide_and_positive else 0.15)
        rows.append(np.where(is_relative, row * np.exp(4 * steps), moved))
    return settled(domain, np.array(rows))


def calls_at_constants(
    domain: Domain, constants: Sequence[float], seeds: Array, random: np.random.Generator
) -> Array:
    """Seeds, each with one input at or near a number that the code names, or with two inputs equal."""
    sizes = random.permutation(constants)[:MAX_CONSTANTS]
    sizes = np.concatenate([sizes, np.sqrt(sizes), 1 / sizes, [0, 1]])
    values = np.concatenate([sizes, -sizes])
    places = [
        (index, value)
        for index, span in enumerate(domain)
        if not span.values
        for value in values[(values >= span.low) & (values <= span.high)]
    ]
    inputs, calls = seeds.copy(), np.arange(seeds.shape[1])
    if places:
        indices, chosen = np.array(places)[random.integers(len(places), size=len(calls))].T
        offsets = random.choice([0, 0, -1, 1], len(calls)) * 10 ** random.uniform(-7, -1, len(calls))
        sizes = np.where(chosen == 0, np.abs(inputs[indices.astype(int), calls]), chosen)
        inputs[indices.astype(int), calls] = chosen + sizes * offsets
    some = calls[::8]
    first, second = random.integers(len(domain), size=(2, len(some)))
    inputs[first, some] = inputs[second, some]
    return settled(domain, inputs)


def calls_at_seam(
    domain: Domain, seam: Formula, seeds: Array, count: int, random: np.random.Generator
) -> Array:
    """Calls at all distances from where the seam is 0, found by bisection between seeds on its two sides."""
    values = evaluate(seam, seeds)
    if not (values < 0).any() or not (values > 0).any():
        return seeds[:, np.argsort(np.abs(values))[:4]]
    below, above = (random.choice(seeds[:, side], count, axis=1) for side in (values < 0, values > 0))
    flags = [bool(span.values) for span in domain]
    above[flags] = below[flags]
    last = random.integers(2, BISECTIONS + 8, count)
    for step in range(BISECTIONS):
        middle = below / 2 + above / 2
        is_below = evaluate(seam, middle) < 0
        below, above = (
            np.where(is_below & (step < last), middle, below),
            np.where(~is_below & (step < last), middle, above),
        )
    return settled(domain, np.where(random.random(count) < 0.5, below, above))
