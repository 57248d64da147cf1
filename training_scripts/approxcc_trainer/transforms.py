"""Chooses features and output transforms from the data."""

from dataclasses import replace

import numpy as np

from .domain import Domain, Interval
from .encoding import Decoder, Encoding, Feature, transform
from .job import MAX_VALUES, Job, JobError, Output, Shape
from .metrics import METRICS
from .objective import residual_weights
from .samples import Rows
from .values import Array, arithmetic_of, is_whole, is_written

MAX_CLASSES = 16
PROBE_ROWS = 3072
PROBE_UNITS = 128
MAX_PROBED = 12  # Inputs or outputs. With more, the probe is too coarse to tell one's transforms apart.
WORTHWHILE = 0.93  # Another transform must cut the probe's error to this share.
NEAR_MIDDLE = 0.25  # In deviations. With its centre in the middle, a feature's size serves as the guard.
MAX_FEATURE = 1000.0
KNEE_IN_FLOORS = 3
HALF_NOISE = 2e-3  # What rounding to fp16 adds to a network's output at worst, as a share of its spread.

Group = tuple[Feature, ...]  # The features of one input.


def plain_encoding(job: Job, domain: Domain, rows: Rows) -> Encoding:
    """No transforms, so that a linear region stays linear."""
    features = [_feature(index, span, rows.inputs[index], "linear") for index, span in _varying(domain)]
    options = _decoder_options(job, rows)
    decoders = [
        next((each for each in option if each.transform == "linear"), option[0]) for option in options
    ]
    return Encoding(tuple(features), tuple(decoders))


def choose_encoding(job: Job, domain: Domain, rows: Rows) -> Encoding:
    """Starts from what the values' spread suggests, and keeps each change that a quick fit confirms."""
    inputs = [_feature_options(index, span, rows.inputs[index]) for index, span in _varying(domain)]
    outputs = _decoder_options(job, rows)
    for options in inputs:
        if (other := dict(job.pairs).get(index := options[0][0].input)) is not None:
            if job.least_distance:
                options[:] = [_polar(job, index, other, rows)]
            else:
                options.insert(0, (_difference(index, other, domain, rows),))
    if job.least_distance:  # The probe is too coarse to see that the logarithm takes the cone's tip away.
        outputs = [[each for each in options if each.transform == "log"] or options for options in outputs]
    groups, decoders = _within_limit(inputs), [options[0] for options in outputs]
    if len(rows) >= 8 * PROBE_UNITS and len(outputs) <= MAX_PROBED:
        probe = _Probe(job, rows[:PROBE_ROWS])
        decoders = probe.best_decoders(groups, outputs)
        if len(inputs) <= MAX_PROBED:
            groups = probe.best_groups(groups, inputs, decoders)
            decoders = probe.best_decoders(groups, outputs)
    return Encoding(sum(groups, ()), tuple(decoders))


def other_encoding(job: Job, encoding: Encoding, rows: Rows) -> Encoding:
    """The other transform for each output that is mostly small and sometimes large."""
    decoders = []
    for chosen, options, exact in zip(
        encoding.decoders, _decoder_options(job, rows), _written_outputs(rows), strict=True
    ):
        skewed = np.median(np.abs(exact)) < 0.5 * np.abs(exact).mean()
        decoders.append(next((option for option in options if skewed and option != chosen), chosen))
    return replace(encoding, decoders=tuple(decoders))


def encoding_like(job: Job, shape: Shape, domain: Domain, rows: Rows) -> Encoding:
    """The shape's transforms, scaled to these rows. Raises JobError where they do not suit them."""
    for index, span in _varying(domain):
        names = {name for given, name, *_ in shape.features if given == index}
        if ("log" in names and span.low <= 0) or ("sqrt" in names and span.low < 0):
            raise JobError(f"the values of '{span.input.name}' now need another transform")
    features: list[Feature] = []
    for index, name, parameter, minus in shape.features:
        if name == "direction":
            if not job.least_distance or (index, minus) not in job.pairs:
                raise JobError(f"the values of '{domain[index].input.name}' now need another transform")
            features += _polar(job, index, minus or 0, rows)
        elif name in ("share", "distance"):
            continue
        elif minus is not None:
            features.append(_difference(index, minus, domain, rows))
        else:
            features.append(_feature(index, domain[index], rows.inputs[index], name, parameter))
    decoders = []
    for wanted, options, exact in zip(
        shape.outputs, _decoder_options(job, rows), _written_outputs(rows), strict=True
    ):
        output = options[0].output
        spare = _decoder(output, exact, "asinh", _small_size(exact, output.type, 0.5))
        suitable = [each for each in (*options, spare) if (each.transform, len(each.classes)) == wanted]
        if not suitable:
            raise JobError(f"the values of '{output.name}' now need another transform")
        decoders.append(suitable[0])
    return Encoding(tuple(features), tuple(decoders), shape.doubt)


def _written_outputs(rows: Rows) -> list[Array]:
    return [exact[is_written(exact)] for exact in rows.outputs]


def _varying(domain: Domain) -> list[tuple[int, Interval]]:
    return [(index, span) for index, span in enumerate(domain) if span.low < span.high]


def _within_limit(inputs: list[list[Group]]) -> list[Group]:
    spare, groups = MAX_VALUES - len(inputs), []
    for options in inputs:
        groups.append(next(group for group in options if len(group) - 1 <= spare))
        spare -= len(groups[-1]) - 1
    return groups


def _center_and_spread(values: Array, type_name: str) -> tuple[float, float]:
    unit = np.abs(values).max() or 1.0  # Keeps squares of 1e±200 finite.
    rounded = arithmetic_of(type_name)
    spread = max(np.std(values / unit) * unit, np.finfo(rounded).tiny) if np.ptp(values) else 1.0
    return float(rounded(np.mean(values / unit) * unit)), float(rounded(spread))


def _feature(index: int, span: Interval, column: Array, name: str, parameter: float = 0.0) -> Feature:
    center, spread = _center_and_spread(transform(name, parameter, column), span.input.type)
    ends = transform(name, parameter, np.array([span.low, span.high]))
    middle = float(arithmetic_of(span.input.type)(ends[0] / 2 + ends[1] / 2))
    if name == "linear" and abs(middle - center) < NEAR_MIDDLE * spread:
        center = middle
    farthest = np.abs(ends - center).max()
    scale = 1 / max(np.sqrt(3) * spread, farthest / MAX_FEATURE)  # An even spread becomes -1 to 1.
    return Feature(
        index, span.input.type, name, parameter, center, float(arithmetic_of(span.input.type)(scale))
    )


def _difference(index: int, other: int, domain: Domain, rows: Rows) -> Feature:
    span = Interval(
        domain[index].input, domain[index].low - domain[other].high, domain[index].high - domain[other].low
    )
    return replace(_feature(index, span, rows.inputs[index] - rows.inputs[other], "linear"), minus=other)


def _polar(job: Job, index: int, other: int, rows: Rows) -> Group:
    """The direction of a pair's difference and its square. The last has the distance for its square."""
    direction = Feature(index, "float", "direction", job.least_distance, 0.0, 1.0, other, job.pairs)
    distance = replace(direction, transform="distance", minus=None)
    center, spread = _center_and_spread(distance.of(rows.inputs).astype(np.float64), "float")
    distance = replace(distance, center=center, scale=float(np.float32(1 / max(3 * spread, 1))))
    share = replace(direction, transform="share", center=0.5, scale=2.0)
    return (direction, distance) if (index, other) == job.pairs[-1] else (direction, share)


def _feature_options(index: int, span: Interval, column: Array) -> list[Group]:
    """The likeliest comes first."""
    linear = (_feature(index, span, column, "linear"),)
    if len(span.values) > 2:
        return [tuple(_feature(index, span, column, "equals", value) for value in span.values[1:]), linear]
    if span.values:
        return [linear]
    options: list[Group] = [linear]
    lower, upper = np.quantile(column, [0.25, 0.75])
    crowded = upper - lower < (span.high - span.low) / 16
    if span.low >= np.finfo(arithmetic_of(span.input.type)).tiny and span.high > 2 * span.low:
        declared = span.input.range is not None and span.input.range.log
        options.insert(0 if crowded or declared else 1, (_feature(index, span, column, "log"),))
    elif span.low <= 0 and (crowded or span.low < 0):
        knee = _small_size(column, span.input.type)
        options.insert(0 if crowded else 1, (_feature(index, span, column, "asinh", knee),))
    if span.low >= 0 and span.high > 2 * span.low:
        options.append((_feature(index, span, column, "sqrt"),))
    return options


def _small_size(values: Array, type_name: str, level: float = 0.05) -> float:
    """A size that few values are under."""
    sizes = np.abs(values[values != 0])
    return _as_knee(np.quantile(sizes, level), values, type_name) if len(sizes) else 1.0


def _as_knee(size: float, values: Array, type_name: str) -> float:
    """Raises a size until no value overflows when divided by it."""
    rounded = arithmetic_of(type_name)
    return float(rounded(max(size, np.abs(values).max() * 1e-30, float(np.finfo(rounded).tiny))))


def _decoder_options(job: Job, rows: Rows) -> list[list[Decoder]]:
    spare, options = MAX_VALUES - len(job.outputs), []
    for output, exact in zip(job.outputs, _written_outputs(rows), strict=True):
        values = np.unique(exact)
        discrete = is_whole(output.type) or output.metric == "mismatch"
        if len(values) == 1:
            value = float(values[0])
            options.append([Decoder(output, "linear", center=value, low=value, high=value)])
        elif discrete and len(values) <= min(MAX_CLASSES, spare + 1):
            options.append([Decoder(output, "classes", classes=tuple(values.tolist()))])
            spare -= len(values) - 1
        else:
            options.append(_regression_options(output, exact))
    return options


def _regression_options(output: Output, exact: Array) -> list[Decoder]:
    low, high = float(exact.min()), float(exact.max())
    relative = METRICS[output.metric].relative
    linear = _decoder(output, exact, "linear")
    if is_whole(output.type) and not relative:
        return [linear]
    smallest_that_counts = output.own_floor if relative else np.median(np.abs(exact)) / 30
    if (low > 0 or high < 0) and np.abs(exact).min() >= smallest_that_counts:
        curved = _decoder(output, exact, "log", 1.0 if low > 0 else -1.0)
    else:
        knee = _small_size(exact, output.type, 0.002 if relative else 0.5)
        knee = (
            _as_knee(KNEE_IN_FLOORS * output.own_floor, exact, output.type)
            if relative and output.own_floor
            else knee
        )
        curved = _decoder(output, exact, "asinh", knee)
    small, large = np.quantile(np.maximum(np.abs(exact), output.own_floor), [0.01, 0.99])
    return [curved, linear] if relative and large > 8 * small else [linear, curved]


def _decoder(output: Output, exact: Array, name: str, parameter: float = 0.0) -> Decoder:
    center, spread = _center_and_spread(transform(name, parameter, exact), output.type)
    low, high = float(exact.min()), float(exact.max())
    return Decoder(output, name, parameter, center, spread, low, high)


class _Probe:
    """Least squares on fixed random tanh units: a quick, rough measure of how hard an encoding is."""

    def __init__(self, job: Job, rows: Rows) -> None:
        self._job, self._rows = job, rows
        self._weights = np.random.default_rng(0).normal(size=(PROBE_UNITS, MAX_VALUES + 1)).astype(np.float32)

    def best_decoders(self, groups: list[Group], outputs: list[list[Decoder]]) -> list[Decoder]:
        basis, chosen = self._basis(groups), []
        for options, exact in zip(outputs, self._rows.outputs, strict=True):
            errors = (
                [self._error(basis, decoder, exact) for decoder in options] if len(options) > 1 else [0.0]
            )
            errors[0] *= 0.7  # The probe judges outputs less well than inputs.
            if options[0].transform != "linear" and self._drowns_small_values(options[-1], exact):
                errors[0] = 0
            chosen.append(options[int(np.argmin(errors))])
        return chosen

    def _drowns_small_values(self, linear: Decoder, exact: Array) -> bool:
        """The probe works in double, and so cannot see that."""
        if not METRICS[linear.output.metric].relative or linear.classes or not is_written(exact).any():
            return False
        small = max(np.quantile(np.abs(exact[is_written(exact)]), 0.01), linear.output.own_floor)
        return bool(HALF_NOISE * linear.scale > self._job.budget * small)

    def best_groups(
        self, groups: list[Group], inputs: list[list[Group]], decoders: list[Decoder]
    ) -> list[Group]:
        least = self._total_error(groups, decoders)
        for position, options in enumerate(inputs):
            trials = [[*groups[:position], other, *groups[position + 1 :]] for other in options[1:]]
            errors = [self._total_error(trial, decoders) for trial in trials]
            if trials and min(errors) < WORTHWHILE * least:
                groups, least = trials[int(np.argmin(errors))], min(errors)
        return groups

    def _total_error(self, groups: list[Group], decoders: list[Decoder]) -> float:
        basis = self._basis(groups)
        return sum(self._error(basis, *pair) for pair in zip(decoders, self._rows.outputs, strict=True))

    def _basis(self, groups: list[Group]) -> Array:
        features = np.array([feature.of(self._rows.inputs) for group in groups for feature in group])
        sums = (
            self._weights[:, : len(features)] @ features * (2 / len(features)) ** 0.5 + self._weights[:, -1:]
        )
        return np.vstack([np.tanh(sums), features, np.ones(len(self._rows))])

    def _error(self, basis: Array, decoder: Decoder, exact: Array) -> float:
        basis, exact = basis[:, is_written(exact)], exact[is_written(exact)]
        if len(exact) < 2 * len(basis) or np.ptp(exact) == 0:
            return 0.0
        weights = residual_weights(self._job, decoder, exact)
        weights = weights / weights.mean()
        weighted = basis * weights
        normal = weighted @ weighted.T + 1e-7 * len(exact) * np.eye(len(basis))
        results = np.linalg.solve(normal, weighted @ (decoder.encode(exact) * weights).T).T @ basis
        metric = decoder.output.metric
        errors = decoder.output.errors(exact, decoder.decode(results))
        if metric == "mismatch":
            return float(np.mean(errors > 0))
        errors = np.minimum(errors, np.quantile(errors, 0.99, method="lower"))
        errors /= 1.0 if METRICS[metric].relative else np.abs(exact).max()
        power = min(METRICS[metric].power, 2)
        return float(np.mean(errors**power) ** (1 / power))
