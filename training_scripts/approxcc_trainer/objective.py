"""The loss whose minimum is a small error in the metric asked for."""

from dataclasses import dataclass, replace

import numpy as np

from .encoding import Decoder, Encoding
from .job import Job
from .metrics import METRICS
from .samples import Rows
from .values import Array, is_written

PLACED_ROW_MASS = 0.1
MIN_BALANCE = 0.3
MAX_WEIGHT = 1e4  # Of the usual one. It keeps float32 sums of squares finite.


@dataclass(frozen=True)
class Objective:
    """The sum over calls of mass * (1 + (residual / knee)²) ** (power / 2), suitably scaled.

    Arrays have a row per feature or network output, and a column per call.
    """

    features: Array
    targets: Array
    weights: Array  # From a network output's error to the metric's units.
    mass: Array  # Each call's share; they add up to 1.
    hinged: Array  # Which outputs are a class's score, and right anywhere beyond their target.
    power: Array
    knee: Array

    def __len__(self) -> int:
        return len(self.mass)

    def residuals(self, results: Array) -> Array:
        residuals: Array = (results - self.targets) * self.weights
        if self.hinged.any():
            residuals[self.hinged & (results * self.targets > 1)] = 0
        return residuals

    def call_losses(self, residuals: Array) -> Array:
        if np.all(self.power == 2):
            return np.asarray((residuals * residuals).sum(axis=0))
        grown = np.expm1(np.log1p((residuals.astype(np.float64) / self.knee) ** 2) * (self.power / 2))
        return np.asarray((grown * (2 * self.knee**2 / self.power)).sum(axis=0))

    def loss(self, residuals: Array) -> float:
        return float(self.call_losses(residuals).astype(np.float64) @ self.mass)

    def pull(self, residuals: Array) -> Array:
        """Half the loss's derivative by each network output."""
        return np.asarray(self._emphasis(residuals) * residuals * self.weights, residuals.dtype)

    def stiffness(self, residuals: Array) -> Array:
        """Half its second derivative, or a bound on that where the power is under 2."""
        squared = residuals * residuals
        growth = 1 + np.maximum(self.power - 2, 0) * squared / (squared + self.knee**2)
        active = ~self.hinged | (residuals != 0)
        return np.asarray(self._emphasis(residuals) * growth * active * self.weights**2, residuals.dtype)

    def _emphasis(self, residuals: Array) -> Array:
        if np.all(self.power == 2):
            return self.mass
        growth = (1 + (residuals / self.knee) ** 2) ** (self.power / 2 - 1)
        return np.asarray(self.mass * np.minimum(growth, MAX_WEIGHT**2))

    def tuned_to(self, residuals: Array, early: bool) -> "Objective":
        """Puts the knee at typical errors for a mean, and near the top for a maximum.

        Early in a fit the loss is kept square for all but outliers, since that converges fastest.
        """
        typical, large = _quantiles(np.abs(residuals), self.weights, [0.5, 0.98])
        knee = np.maximum(np.where((self.power > 2) | early, large, typical), 1e-9)
        power = np.where(self.hinged, 2, np.minimum(self.power, 2) if early else self.power)
        return replace(self, knee=knee, power=power)

    def balance(self, residuals: Array, earlier: Array) -> Array:
        """A factor on the weights of each output, which moves effort from the better ones to the worst."""
        powers = np.minimum(self.power, 2)
        shares = np.maximum((self.weights > 0) @ self.mass, 1e-9)
        errors = (np.abs(residuals) ** powers @ self.mass / shares)[:, None] ** (1 / powers) * ~self.hinged
        factors = np.where(self.hinged, 1, earlier * errors / (errors.max() or 1.0))
        return np.asarray(
            np.clip(factors / (factors[~self.hinged].max(initial=0) or 1.0), MIN_BALANCE, 1), np.float32
        )

    def take(self, calls: Array, mass: Array) -> "Objective":
        features, targets, weights = (
            each.take(calls, axis=1) for each in (self.features, self.targets, self.weights)
        )
        return replace(self, features=features, targets=targets, weights=weights, mass=mass / mass.sum())

    def draw(self, count: int, residuals: Array, random: np.random.Generator) -> "Objective":
        """About `count` calls that stand for all, those with large errors more often and with less mass."""
        blame = self.call_losses(residuals) * self.mass
        chance = np.minimum(count * (0.6 * self.mass + 0.4 * blame / (blame.sum() or 1.0)), 1)
        if count >= len(self):
            chance = np.sign(self.mass)
        calls = np.flatnonzero(random.random(len(self)) < chance)
        return self.take(calls, self.mass[calls] / chance[calls])


def _quantiles(values: Array, weights: Array, levels: list[float]) -> Array:
    """For each level, a column with each output's quantile over the calls that have weight."""
    rows = [
        row[weight > 0][:8192] if weight.any() else [0.0] for row, weight in zip(values, weights, strict=True)
    ]
    return np.array([np.quantile(row, levels) for row in rows]).T[:, :, None]


def fittable(job: Job, rows: Rows) -> Array:
    """The usable rows, less placed ones whose wild results would drag an average that leaves them out."""
    kept = rows.usable
    for output, exact in zip(job.outputs, rows.outputs, strict=True):
        metric, usual = METRICS[output.metric], exact[rows.typical & rows.usable & is_written(exact)]
        if not metric.worst_case:
            low, high = usual.min(), usual.max()
            lowest = low / 4 if low > 0 and metric.relative else low - (high - low) / 4
            highest = high / 4 if high < 0 and metric.relative else high + (high - low) / 4
            kept &= ~((exact < lowest) | (exact > highest))
    return kept


def make_objective(job: Job, encoding: Encoding, rows: Rows) -> Objective:
    """Rows that cannot be fitted have no weight. A doubt output starts with none either."""
    fitted = fittable(job, rows)
    targets, weights = np.zeros((2, encoding.column_count, len(rows)))
    hinged, power = np.ones((len(targets), 1), bool), np.full((len(targets), 1), 2.0)
    for decoder, first, exact in zip(encoding.decoders, encoding.columns, rows.outputs, strict=False):
        columns, kept = slice(first, first + decoder.width), fitted & is_written(exact)
        targets[columns, kept] = decoder.encode(exact[kept])
        weights[columns, kept] = residual_weights(job, decoder, exact[kept])
        hinged[columns], power[columns] = bool(decoder.classes), METRICS[decoder.output.metric].power
    weights = np.minimum(weights / (_quantiles(weights, weights, [0.5]).max() or 1.0), MAX_WEIGHT)
    mass = np.where(rows.typical | job.bounds_every_call, 1.0, PLACED_ROW_MASS)
    return Objective(
        features=encoding.features_of(rows.inputs),
        targets=targets.astype(np.float32),
        weights=weights.astype(np.float32),
        mass=mass / mass.sum(),
        hinged=hinged,
        power=power,
        knee=np.ones_like(power),
    )


def residual_weights(job: Job, decoder: Decoder, exact: Array) -> Array:
    """What a unit of error in a network output adds to the metric, at each call."""
    metric = decoder.output.metric
    if decoder.low is not None and decoder.low == decoder.high:
        return np.zeros(len(exact))
    if decoder.classes:
        # A rare class must not be worth giving up.
        _, classes, counts = np.unique(exact, return_inverse=True, return_counts=True)
        return np.asarray(np.sqrt(job.budget) / 2 * (counts.max() / counts[classes]) ** 0.25)
    sizes = np.abs(exact)
    weights = decoder.slope(exact)
    if METRICS[metric].relative:
        weights = np.minimum(
            weights / np.maximum(sizes, max(decoder.output.own_floor, sizes[sizes > 0].min())), 1e30
        )
        return np.asarray(np.minimum(weights, 30 * np.median(weights)))
    if metric == "mismatch":
        weights = weights * job.budget * 4  # An error of a quarter is about all that rounding forgives.
    elif metric != "max_abs":
        power = METRICS[metric].power
        weights = weights / (sizes.max() * np.mean((sizes / sizes.max()) ** power) ** (1 / power))
    # Where a transform flattens the output, a weight near 0 would leave the network free to do anything.
    return np.asarray(np.maximum(weights, 0.1 * weights.mean()))
