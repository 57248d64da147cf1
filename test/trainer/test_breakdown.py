import json
import math

import numpy as np
import pytest
from fitting import ROOT, make_job, uniform

from approxcc_trainer.breakdown import breakdowns
from approxcc_trainer.dataset import divide
from approxcc_trainer.job import Input, Range
from approxcc_trainer.metrics import measure
from approxcc_trainer.samples import read_samples


def broken_down(job, error):
    """For a model that is wrong by `error(inputs)`. Also gives the number of held-out calls."""
    dataset = divide(job, read_samples(job))
    rows = dataset.report.rows
    with np.errstate(all="ignore"):
        result = breakdowns(job, dataset, (), rows.outputs + error(rows.inputs))
    return json.loads(json.dumps(result, allow_nan=False)), len(rows)


@pytest.mark.parametrize(("metric", "size"), [("l2", 0.02), ("max_rel", 0.02), ("max_abs", 0.08)])
def test_shows_where_the_error_is(tmp_path, metric, size):
    job = make_job(tmp_path, uniform(2, 8000), np.full(8000, 4.0), metric=metric)
    (breakdown,), calls = broken_down(job, lambda x: 0.08 * (x[0] > 0.51))
    first, second = breakdown["curves"]
    assert first["at"] == pytest.approx(np.linspace(-15 / 16, 15 / 16, 16), abs=0.005)
    assert first["largest"] == [0] * 12 + [size] * 4
    assert first["mean"][-1] == size
    assert np.mean(second["mean"]) == pytest.approx(size / (2 if metric == "l2" else 4), rel=0.15)
    assert breakdown["counts"] == [calls - breakdown["without_error"]]
    assert breakdown["lowest"] < size <= breakdown["lowest"] * 10**0.25


def test_follows_each_kind_of_input_and_counts_every_call(tmp_path):
    x = uniform(4, 4000)
    x[0], x[1], x[2], x[3] = 10 ** (4 * x[0]), x[1] > 0, 7, 1e7 + x[3]
    inputs = (
        Input("wide", range=Range(1e-4, 1e4, True)),
        Input("flag"),
        Input("fixed"),
        Input("far", "double"),
    )
    job = make_job(tmp_path, x, np.ones(4000), inputs=inputs)
    (breakdown,), calls = broken_down(job, lambda x: np.where(x[1] == 1, np.nan, x[0]))
    wide, flag, far = breakdown["curves"]
    assert wide["log"]
    assert wide["at"] == pytest.approx(np.logspace(-3.75, 3.75, 16), rel=1e-3)
    assert (flag["at"], flag["largest"][1]) == ([0, 1], None)
    assert (far["input"], len(set(far["at"]))) == (3, 16)
    assert len(breakdown["counts"]) == 32
    assert sum(breakdown["counts"]) + breakdown["unbounded"] == calls


def test_of_many_outputs_keeps_the_worst(tmp_path):
    job = make_job(tmp_path, uniform(1, 400), np.ones((6, 400)))
    result, _ = broken_down(job, lambda _: np.array([[3], [1], [4], [2], [5], [6]]))
    assert [each is not None for each in result] == [True, False, True, False, True, True]


def test_metrics_are_those_that_the_tuner_is_held_to():
    for case in json.loads((ROOT / "test/unit/tune/data/metrics.json").read_text()):
        exact, approximate = (np.array(case[name].split(), float) for name in ("exact", "approximate"))
        for metric, expected in case["errors"].items():
            assert math.isclose(measure(metric, exact, approximate, case["floor"]), float(expected))
