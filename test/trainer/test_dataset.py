import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from fitting import make_job, uniform, wave
from hypothesis import given, settings
from hypothesis import strategies as st

from approxcc_trainer import samples
from approxcc_trainer.dataset import divide
from approxcc_trainer.job import Input, Range
from approxcc_trainer.samples import read_samples


def dataset_of(*arguments, **options):
    job = make_job(*arguments, **options)
    return divide(job, read_samples(job))


@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(st.integers(4, 40), st.integers(0, 1000))
def test_no_call_is_in_two_parts_and_none_is_lost(levels, seed):
    x = np.round(uniform(2, 3000, seed) * levels)  # Many repeats, and zeros of both signs.
    with tempfile.TemporaryDirectory() as folder:
        dataset = dataset_of(Path(folder), x, wave(x), seed=seed)
    parts = [dataset.fit, dataset.choose.rows, dataset.report.rows]
    for first, second in combinations(parts, 2):
        assert not set(map(tuple, first.inputs.T)) & set(map(tuple, second.inputs.T))
    assert sum(map(len, parts)) == 3000


def test_a_declared_range_is_the_domain_unless_the_samples_stop_well_short(tmp_path):
    x = uniform(2, 2000)
    inputs = (Input("a", range=Range(-1, 1)), Input("b", range=Range(-0.5, 9)))
    dataset = dataset_of(tmp_path, x, wave(x), inputs=inputs)
    a, b = dataset.domain
    assert (a.low, a.high, b.low, b.high) == (-1, 1, -0.5, x[1].max())
    assert dataset.outside_share == pytest.approx(np.mean(x[1] < -0.5))


def test_flags_and_constants_are_guarded_by_their_values(tmp_path):
    x = uniform(3, 2000)
    x[1], x[2] = np.where(x[1] > 0, 2, 7), 0.25
    _, flag, constant = dataset_of(tmp_path, x, wave(x)).domain
    assert flag.values == (2, 7)
    assert constant.low == constant.high == 0.25


def test_a_face_with_no_finite_results_is_left_to_the_exact_code(tmp_path):
    x = np.abs(uniform(2, 2000))
    x[0, :50] = 0
    y = np.where((x[0] == 0) & (x[1] > 0.5), np.nan, x[1])
    inputs = (Input("a", range=Range(0, 1)), Input("b", range=Range(0, 1)))
    a, b = dataset_of(tmp_path, x, y, inputs=inputs, boundary_rows=50).domain
    assert 0 < np.float32(a.low) < 1e-30
    assert (a.high, b.low, b.high) == (1, 0, 1)


def test_a_large_file_is_thinned_evenly_and_keeps_its_extremes(tmp_path, monkeypatch):
    monkeypatch.setattr(samples, "MAX_ROWS", 2000)
    monkeypatch.setattr(samples, "CHUNK_BYTES", 100_000)
    x = np.arange(100_000.0)[None]
    rows = read_samples(make_job(tmp_path, x, x))
    assert len(rows) < 2300
    assert (rows.inputs.min(), rows.inputs.max()) == (0, 99_999)
    assert np.median(rows.inputs[0, rows.typical]) == pytest.approx(50_000, rel=0.1)
