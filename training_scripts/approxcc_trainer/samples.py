"""Reads a samples file, in bounded memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .job import Job, JobError
from .values import Array, is_written, overflowed, round_to_type

MAX_ROWS = 1 << 18
MAX_CELLS = 1 << 23
CHUNK_BYTES = 1 << 25
MAX_HEADER_BYTES = 1 << 20


@dataclass(frozen=True)
class Rows:
    """Calls, one to a column of `inputs` and `outputs`. As read, an input that a call did not read is NaN."""

    inputs: Array
    outputs: Array
    typical: Array  # False for a call that was placed on purpose, not drawn from the calls' distribution.

    def __len__(self) -> int:
        return len(self.typical)

    def __getitem__(self, which: Array | slice) -> "Rows":
        return Rows(self.inputs[:, which], self.outputs[:, which], self.typical[which])

    @property
    def usable(self) -> Array:
        """Which calls wrote only finite values."""
        return np.asarray((np.isfinite(self.outputs) | ~is_written(self.outputs)).all(axis=0))

    def that_write(self) -> "Rows":
        return self[np.asarray(is_written(self.outputs).any(axis=0))]

    def groups(self) -> Array:
        """A number for each call, from 0 up, shared by calls with the same inputs."""
        keys = np.zeros(len(self), np.uint64)
        for column in (self.inputs + 0.0).view(np.uint64):  # Adding 0 turns -0 into 0.
            # Sorting a hash is far quicker than sorting rows, and a collision only keeps two calls together.
            keys = (keys ^ column ^ (column >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
            keys ^= keys >> np.uint64(32)
        return np.unique(keys, return_inverse=True)[1]


def join(*parts: Rows) -> Rows:
    return Rows(
        np.hstack([part.inputs for part in parts]),
        np.hstack([part.outputs for part in parts]),
        np.hstack([part.typical for part in parts]),
    )


def open_table(path: Path) -> "np.memmap[tuple[int], np.dtype[np.void]]":
    try:
        if path.stat().st_size == 0:
            raise JobError(f"{path} is empty")
        table = np.lib.format.open_memmap(path, mode="r", max_header_size=MAX_HEADER_BYTES)
    except OSError as error:
        raise JobError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, EOFError) as error:
        raise JobError(f"{path} is not a whole .npy file: {error}") from error
    fields = table.dtype.names
    if table.ndim != 1 or not fields or any(table.dtype[name].kind not in "fiub" for name in fields):
        raise JobError(
            f"{path} must hold a one-dimensional array with a named number for each input and output"
        )
    if len(table) == 0:
        raise JobError(f"{path} has no samples")
    return table


def read_samples(job: Job) -> Rows:
    """All of a small file. Of a large one, an even random part and the calls at each input's extremes."""
    columns = [given.name for given in job.inputs] + [output.column for output in job.outputs]
    table = open_table(job.samples)
    for column in columns:
        if column not in (table.dtype.names or ()):
            raise JobError(f"{job.samples} has no column '{column}'")
    share = min(MAX_ROWS, MAX_CELLS // len(columns)) / len(table)
    random = np.random.default_rng(job.seed)
    parts = []
    for chunk in _chunks(job, columns):
        kept = random.random(len(chunk)) < share
        parts += [chunk[kept], _extremes(chunk[~kept & chunk.usable])]
    return join(*parts)


def _chunks(job: Job, columns: list[str]) -> Iterator[Rows]:
    # Plain reads, because the pages of a mapped file would count as this process's memory.
    table = open_table(job.samples)
    step = max(1, CHUNK_BYTES // table.itemsize)
    for first in range(0, len(table), step):
        count = min(step, len(table) - first)
        records = np.fromfile(job.samples, table.dtype, count, offset=table.offset + first * table.itemsize)
        types = [each.type for each in job.inputs] + [each.type for each in job.outputs]
        cells = [
            overflowed(records[name].astype(np.float64), kind)
            for name, kind in zip(columns, types, strict=True)
        ]
        inputs = np.array(
            [round_to_type(*pair) for pair in zip(cells[: len(job.inputs)], types, strict=False)]
        )
        typical = np.arange(first, first + count) >= job.boundary_rows
        rows = Rows(inputs, np.array(cells[len(job.inputs) :]), typical)
        unread = ~is_written(np.array([records[name] for name in columns[: len(inputs)]], np.float64))
        yield rows[np.asarray((np.isfinite(inputs) | unread).all(axis=0))]


def _extremes(rows: Rows) -> Rows:
    if len(rows) == 0:
        return rows
    lowest = np.nan_to_num(rows.inputs, nan=np.inf).argmin(axis=1)
    ends = rows[np.union1d(lowest, np.nan_to_num(rows.inputs, nan=-np.inf).argmax(axis=1))]
    return Rows(ends.inputs, ends.outputs, np.zeros(len(ends), bool))
