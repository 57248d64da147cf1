"""References in fp64. Where there is another way to a program's result than its own, they take it."""

import numpy as np
from scipy import special, stats

from programs.references import Array


def european_call(spot: Array, strike: Array, years: Array, rate: Array, vol: Array) -> list[Array]:
    """The tree's price, from the binomial distribution's tails."""
    steps = 1024
    jump, growth = vol * np.sqrt(years / steps), np.exp(rate * years / steps)
    rise = (growth - np.exp(-jump)) / (2 * np.sinh(jump))
    worthless = np.floor((np.log(strike / spot) / jump + steps) / 2)
    shares = stats.binom.sf(worthless, steps, rise * np.exp(jump) / growth)
    return [spot * shares - strike * np.exp(-rate * years) * stats.binom.sf(worthless, steps, rise)]


def _congruential(count: int) -> Array:
    """The 24-bit draws that define the Monte Carlo paths and the cluster of charges."""
    states = [1]
    for _ in range(count):
        states.append((states[-1] * 1664525 + 1013904223) % 2**32)
    return np.array([state >> 8 for state in states[1:]])


def asian_call(spot: Array, years: Array, rate: Array, vol: Array) -> list[Array]:
    dates, pairs = 16, 64
    first, second = (_congruential(dates * pairs).reshape(-1, 2).T + 1) / 2**24
    points = np.sqrt(-2 * np.log(first)) * np.exp(2j * np.pi * (second - 0.5))
    walks = points.view(np.float64).reshape(pairs, dates).cumsum(axis=1)
    trend = np.outer(np.arange(1, dates + 1), (rate - vol**2 / 2) * years / dates)
    spread = vol * np.sqrt(years / dates)
    means = (spot * np.exp(trend + np.outer(walk, spread)).mean(axis=0) for walk in (*walks, *-walks))
    return [np.exp(-rate * years) * sum(np.maximum(mean - 1, 0) for mean in means) / (2 * pairs)]


def arm_pose(x: Array, y: Array) -> list[Array]:
    """The arm has a joint to spare, so its pose depends on the path that damped least squares takes."""
    links, angles = np.array([0.4, 0.35, 0.25]), np.tile([0, 0.9, 0.9], (len(x), 1))
    for _ in range(32):
        levers = (links * np.exp(1j * angles.cumsum(axis=1))) @ np.tri(3)
        jacobian = np.stack([-levers.imag, levers.real], axis=2)
        miss = np.stack([x - levers[:, 0].real, y - levers[:, 0].imag], axis=1)[:, :, None]
        normal = jacobian @ jacobian.transpose(0, 2, 1) + 0.02 * np.eye(3)
        angles += np.linalg.solve(normal, jacobian @ miss)[:, :, 0]
    return list(angles.T)


def triangles_meet(*coordinates: Array) -> list[Array]:
    """Two triangles meet where an edge of one pierces the other."""
    first, second = np.stack(coordinates, axis=1).reshape(-1, 2, 3, 3).transpose(1, 2, 0, 3)
    meet = np.zeros(len(coordinates[0]), bool)
    for (a, b, c), other in ((first, second), (second, first)):
        for start, end in zip(other, np.roll(other, 1, axis=0), strict=True):
            system = np.stack([b - a, c - a, start - end], axis=2)
            u, v, along = np.linalg.solve(system, (start - a)[:, :, None])[:, :, 0].T
            meet |= (u >= 0) & (v >= 0) & (u + v <= 1) & (along >= 0) & (along <= 1)
    return [meet.astype(np.float64)]


def ellipse_arc(a: Array, b: Array, angle: Array) -> list[Array]:
    return [b * special.ellipeinc(angle, 1 - (a / b) ** 2)]


def cluster_potential(*probe: Array) -> list[Array]:
    atoms = _congruential(4 * 256).reshape(-1, 4) / 2**23 - 1
    probes = np.stack(probe, axis=1)
    return [np.sum([atom[3] / np.linalg.norm(probes - atom[:3], axis=1) for atom in atoms], axis=0)]


def incomplete_gamma(a: Array, x: Array) -> list[Array]:
    return [special.gammainc(a, x)]


def _neighbours(padded: Array, radius: int) -> tuple[Array, Array]:
    """Each pixel's window, and the squared distances from a window's centre."""
    squares = np.arange(-radius, radius + 1) ** 2
    windows = np.lib.stride_tricks.sliding_window_view(padded, (len(squares), len(squares)))
    return windows, np.add.outer(squares, squares)


def bilateral(image: Array) -> Array:
    windows, distances = _neighbours(np.pad(image, 2, "reflect"), 2)
    weights = np.exp(-(distances / 1.5**2 + (windows - image[:, :, None, None]) ** 2 / 0.1**2) / 2)
    return np.asarray(np.average(windows, axis=(2, 3), weights=weights))


def denoise(image: Array) -> Array:
    windows, distances = _neighbours(np.pad(image, 3, "edge"), 3)
    weights = np.exp(-distances / 49 - (windows - image[:, :, None, None]) ** 2 / 0.15**2)
    strength = np.where(np.mean(weights > 0.1, axis=(2, 3)) > 2 / 3, 0.8, 0.2)
    return np.asarray((1 - strength) * image + strength * np.average(windows, axis=(2, 3), weights=weights))
