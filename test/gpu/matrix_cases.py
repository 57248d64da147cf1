"""Launches of the kernels in matrix/, each with its result in fp64 from NumPy."""

import dataclasses

import numpy as np

UNTOUCHED = np.float32(-77)


@dataclasses.dataclass
class View:
    """A pointer into an array, in elements."""

    array: np.ndarray
    offset: int


@dataclasses.dataclass
class Case:
    kernel: str
    grid: tuple
    block: tuple
    arguments: list
    output: np.ndarray  # One of the arguments, or the array of one.
    expected: np.ndarray


def normal(seed, *shape, dtype=np.float32):
    return np.random.default_rng(seed).standard_normal(shape).astype(dtype)


def wide(array):
    return array.astype(np.float64)


def blocks(size, width):
    return -(-size // width)


def gemm_of(a, b, *, beta=0.5, grid=None, pitch=None, shift=0):
    """The rows of `a` lie `pitch` apart, with NaN between, from `shift` elements into their allocation."""
    (m, k), n = a.shape, b.shape[1]
    pitch = pitch or k
    padded = np.full((m, pitch), np.nan, np.float32)
    padded[:, :k] = a
    stored = np.concatenate([np.zeros(shift, np.float32), padded.ravel()[: (m - 1) * pitch + k]])
    c = normal(3, m, n)
    grid = grid or (blocks(n, 16), blocks(m, 8), 1)
    expected = wide(c)
    part = np.s_[: 8 * grid[1], : 16 * grid[0]]
    with np.errstate(invalid="ignore"):
        expected[part] = 2 * (wide(a) @ wide(b))[part] + beta * expected[part]
    return Case("gemm", grid, (16, 8, 1), [View(stored, shift), b, c, m, n, k, pitch, 2, beta], c, expected)


def gemm(m, n, k, **options):
    return gemm_of(normal(1, m, k), normal(2, k, n), **options)


def weigh(heads, length, width):
    """What lies above the diagonal is NaN."""
    lower = np.tril(np.ones((length, length), bool))
    weights = np.where(lower, normal(1, heads, length, length), np.float32("nan"))
    values = normal(2, length, heads, width)
    out = np.full((heads, length, width), UNTOUCHED)
    expected = np.einsum("zij,jzd->zid", wide(np.where(lower, weights, 0)), wide(values))
    return Case("weigh", (length, heads, 1), (64, 1, 1), [weights, values, out, length, width], out, expected)


def smooth(length, channels, filters):
    signal, w = normal(1, length, channels), normal(2, 3, channels, filters)
    out, padded = np.full((length, filters), UNTOUCHED), np.pad(wide(signal), [(1, 1), (0, 0)])
    expected = sum(padded[tap : tap + length] @ wide(w[tap]) for tap in range(3))
    grid = (blocks(filters, 16), blocks(length, 8), 1)
    return Case("smooth", grid, (16, 8, 1), [signal, w, out, length, channels, filters], out, expected)


def gather(m, n, k):
    rows = np.random.default_rng(3).integers(0, 50, m, np.int32)
    a, b, c = normal(1, 50, k), normal(2, k, n), np.full((m, n), UNTOUCHED)
    grid = (blocks(n, 16), blocks(m, 8), 1)
    return Case("gather", grid, (16, 8, 1), [rows, a, b, c, m, n, k], c, wide(a[rows]) @ wide(b))


def pointwise(m, n, k, *, relu=True, grid_rows=None):
    a, w, bias, out = normal(1, m, k), normal(2, k, n), normal(3, n), np.full((m, n), UNTOUCHED)
    expected = np.maximum(wide(a) @ wide(w) + bias, 0 if relu else -np.inf)
    grid = (blocks(n, 16), grid_rows or blocks(m, 16), 1)
    expected[16 * grid[1] :] = UNTOUCHED
    return Case("pointwise", grid, (16, 16, 1), [a, w, bias, out, m, n, k, int(relu)], out, expected)


def transposed(m, n, k, scale=1.0):
    a, b, c = (normal(seed, *shape, dtype=np.float64) for seed, shape in enumerate([(k, m), (n, k), (n, m)]))
    a, c = a * scale, c * scale
    grid = (blocks(m, 16), blocks(n, 16), 1)
    return Case("transposed", grid, (16, 16, 1), [a, b, c, m, n, k, 3], c, 0.5 * c - 3 * b @ a)


def batched(count, m, n, k, dtype=np.float32):
    a, b = normal(1, count, m, k, dtype=dtype), normal(2, count, k, n, dtype=dtype)
    c = np.full((count, m, n), UNTOUCHED, dtype)
    name, expected = "batched", wide(a) @ wide(b)
    if dtype == np.float16:
        name, expected = "halves", np.maximum(expected, 0)
    return Case(name, (blocks(n, 32), blocks(m, 4), count), (32, 4, 1), [a, b, c, m, n, k], c, expected)


def convolve(images, channels, filters, height, width, *, is_flat=False):
    image, w = normal(1, images, channels, height, width), normal(2, filters, channels, 3, 3)
    bias, out = normal(3, filters), np.full((images, filters, height, width), UNTOUCHED)
    padded = np.pad(wide(image), [(0, 0), (0, 0), (1, 1), (1, 1)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (2, 3))
    expected = np.einsum("ncyxrs,fcrs->nfyx", windows, wide(w), optimize=True) + bias[:, None, None]
    arguments = [image, w, bias, out, channels, filters, height, width]
    if is_flat:
        return Case(
            "flattened", (blocks(out.size, 128), 1, 1), (128, 1, 1), [*arguments, images], out, expected
        )
    return Case(
        "convolve", (blocks(height * width, 64), filters, images), (64, 1, 1), arguments, out, expected
    )


def scores(heads, length, width):
    q, keys = (normal(seed, heads, length, width).view(np.uint32) >> 16 for seed in (1, 2))
    dots = np.einsum("zid,zjd->zij", *(wide((one << 16).view(np.float32)) for one in (q, keys)))
    expected = np.where(np.tril(np.ones((length, length), bool)), dots / np.sqrt(width), np.float32(-1e30))
    out = np.full(expected.shape, UNTOUCHED)
    arguments = [q.astype(np.uint16), keys.astype(np.uint16), out, length, width]
    return Case("scores", (blocks(length, 16), length, heads), (16, 1, 1), arguments, out, expected)


def later(length, width):
    lower = np.tril(np.ones((length, length), bool))
    logits, values, out = (
        np.where(lower, normal(1, length, length), np.float32("nan")),
        normal(2, length, width),
        normal(3, length, width),
    )
    expected = out + np.where(lower, np.exp(wide(logits)), 0).T @ wide(values)
    return Case(
        "later",
        (blocks(width, 16), blocks(length, 16), 1),
        (16, 16, 1),
        [logits, values, out, length, width],
        out,
        expected,
    )


def pairs(m, n, k):
    a, b, c = normal(1, m, k), normal(2, k, n), np.full((m, n), UNTOUCHED)
    return Case(
        "pairs",
        (blocks(n, 32), blocks(m, 8), 1),
        (16, 8, 1),
        [a, b, c, m, n, k, 0.25],
        c,
        wide(a) @ wide(b) / 4,
    )


def neighbours(m, n, k):
    """The first points of both sets are equal, and those that follow ever less near."""
    x, y, d = normal(1, m, k), normal(2, n, k), np.full((m, n), UNTOUCHED)
    y[:8] = x[:8] + y[:8] * np.array([0, *np.logspace(-6, 0, 7)], np.float32)[:, None]
    expected = np.sqrt(((wide(x)[:, None] - y) ** 2).sum(-1))
    return Case("neighbours", (blocks(n, 32), blocks(m, 8), 1), (16, 8, 1), [x, y, d, m, n, k], d, expected)


def misstated(n):
    a, b, c = normal(1, n, n), normal(2, n, n), np.full((n, n), UNTOUCHED)
    return Case("misstated", (blocks(n * n, 128), 1, 1), (128, 1, 1), [a, b, c, n], c, wide(a) @ wide(b).T)
