"""The inputs for which a network may stand in for the exact code."""

from dataclasses import dataclass, replace

import numpy as np

from .job import Input, Job
from .samples import Rows
from .values import Array, arithmetic_of, is_whole, round_to_type

WIDE_RATIO = 30
MAX_FLAG_VALUES = 16
MIN_ROWS_PER_FLAG_VALUE = 8
LARGEST_DISTINCT_INTEGER = 2.0**53 - 1  # The guard compares doubles, which confuse larger ones.


@dataclass(frozen=True)
class Interval:
    input: Input
    low: float
    high: float
    values: tuple[float, ...] = ()  # A flag's only values.
    unread: bool = False  # No sample read the input, so a call that does runs exactly.

    @property
    def placeholder(self) -> float:
        """What generated code gives the network in a call that does not read the input."""
        nearest = min(self.values, key=abs) if self.values else min(max(0.0, self.low), self.high)
        return _as_compared(self.input, nearest)

    @property
    def ends(self) -> tuple[float, float]:
        """As the guard compares them."""
        return _as_compared(self.input, self.low), _as_compared(self.input, self.high)

    @property
    def is_narrow(self) -> bool:
        return arithmetic_of(self.input.type) is np.float32

    @property
    def is_even(self) -> bool:
        """Whether the guard needs only one test, of the input's size."""
        return self.is_narrow and not self.values and self.low == -self.high != 0

    @property
    def is_wide_and_positive(self) -> bool:
        return not self.values and 1e-37 < self.low < self.high / WIDE_RATIO and self.high < 1e37

    def contains(self, column: Array) -> Array:
        low, high = self.ends
        inside = (column >= low) & (column <= high)
        return np.isnan(column) | (inside & np.isin(column, self.values) if self.values else inside)


Domain = tuple[Interval, ...]


def _as_compared(given: Input, end: float) -> float:
    return end if given.type in ("double", "integer") else float(round_to_type(np.array(end), "float"))


def contains(domain: Domain, inputs: Array) -> Array:
    return np.asarray(
        np.all([span.contains(column) for span, column in zip(domain, inputs, strict=True)], axis=0)
    )


def declared_domain(job: Job) -> Domain:
    return tuple(map(_declared, job.inputs))


def _declared(given: Input) -> Interval:
    if given.range:
        return Interval(given, given.range.low, given.range.high)
    limit = LARGEST_DISTINCT_INTEGER if given.type == "integer" else np.inf
    return Interval(given, -limit, limit)


def with_placeholders(domain: Domain, rows: Rows) -> Rows:
    placeholders = np.array([[span.placeholder] for span in domain])
    return replace(rows, inputs=np.where(np.isnan(rows.inputs), placeholders, rows.inputs))


def sampled_domain(job: Job, rows: Rows) -> Domain:
    """What the usable rows cover. They lie inside the declared ranges."""
    usable = rows[rows.usable]
    domain = tuple(_interval(given, column) for given, column in zip(job.inputs, usable.inputs, strict=True))
    return _without_bad_faces(domain, rows)


def _interval(given: Input, column: Array) -> Interval:
    column = column[~np.isnan(column)]
    if len(column) == 0:
        value = _declared(given).placeholder
        return Interval(given, value, value, unread=True)
    distinct = np.unique(column)
    low, high = float(distinct[0]), float(distinct[-1])
    if low == high:
        return Interval(given, low, high)
    if len(distinct) <= min(MAX_FLAG_VALUES, len(column) // MIN_ROWS_PER_FLAG_VALUE):
        return Interval(given, low, high, tuple(distinct.tolist()))
    if span := given.range:
        # A declared end holds unless the samples stop well short of it: no error is known out there.
        ends = np.array([span.low, low, high, span.high])
        gaps = np.diff(np.log(ends) if span.log else ends / 2)
        reach = max(0.02, 8 / len(distinct)) * gaps[1]
        low, high = (span.low if gaps[0] <= reach else low), (span.high if gaps[2] <= reach else high)
    return Interval(given, low, high)


def _without_bad_faces(domain: Domain, rows: Rows) -> Domain:
    """Leaves out faces with results that are not finite, such as x = 0 for 1 / x, if few calls lie there."""
    spans = list(domain)
    typical = rows.inputs[:, rows.typical & rows.usable]
    bad = rows.inputs[:, ~rows.usable & contains(domain, rows.inputs)]
    while bad.size:
        options = [
            (index, smaller)
            for index, span in enumerate(spans)
            for smaller in _opened(span)
            if np.count_nonzero(~smaller.contains(typical[index])) <= 0.001 * typical.shape[1]
        ]
        left = [smaller.contains(bad[index]) for index, smaller in options]
        best = min(range(len(options)), key=lambda option: np.count_nonzero(left[option]), default=None)
        if best is None or left[best].all():
            break
        spans[options[best][0]], bad = options[best][1], bad[:, left[best]]
    return tuple(spans)


def _opened(span: Interval) -> list[Interval]:
    if span.values or span.low == span.high or is_whole(span.input.type):
        return []
    # At least the smallest normal number, since the GPU may flush smaller ones to 0.
    limits = np.finfo(np.float64 if span.input.type == "double" else np.float32)
    low, high = (max(abs(end) * float(limits.eps), float(limits.tiny)) for end in (span.low, span.high))
    return [replace(span, low=span.low + low), replace(span, high=span.high - high)]
