"""A model gives only what the code can give, finds rare values, and admits only inputs that were read."""

import numpy as np
import pytest
from fitting import chosen, fit, make_job, uniform

from approxcc_trainer.metrics import measure
from approxcc_trainer.values import UNWRITTEN_BITS

UNREAD = np.array(UNWRITTEN_BITS).view(np.float64)


def test_outputs_are_clamped_at_both_ends(tmp_path):
    x = uniform(2, 20000)
    y = 3 + np.tanh(6 * x[0] + x[1])
    (output,) = chosen(fit(make_job(tmp_path, x, y)))["outputs"]
    assert y.min() <= output["low"] < 2.001
    assert 3.999 < output["high"] <= y.max()
    assert 0 <= max(output["overshoot"].values()) < 0.5


def test_mismatch_is_taken_for_each_exact_value():
    exact = np.repeat([0.0, 1.0], [996, 4])
    assert measure("mismatch", exact, np.repeat([0.0, 1.0], [999, 1]), 0) == pytest.approx(0.75)


def test_a_rare_class_is_not_given_up(tmp_path):
    x = uniform(2, 100000)
    y = 1.0 * (np.hypot(x[0] - 0.3, x[1]) < 0.05)
    assert 0 < y.mean() < 0.003
    model = chosen(fit(make_job(tmp_path, x, y, metric="mismatch", output_type="bool")))
    assert len(model["layers"]) > 1
    assert model["errors"][0]["metrics"]["mismatch"] <= 0.01


def test_an_unread_input_adds_nothing_to_the_domain(tmp_path):
    x = uniform(4, 4000)
    reads = x[0] > 0
    y = np.where(reads, x[0] * (3 + x[1]), 0) + 1
    x[1], x[2], x[3] = np.where(reads, 3 + x[1], UNREAD), np.where(reads, 0.5, UNREAD), UNREAD
    _, varied, constant, unread = chosen(fit(make_job(tmp_path, x, y, budget=0.05)))["domain"]
    assert 2 <= varied["low"] < 2.01
    assert (constant["low"], constant["high"], "unread" in constant) == (0.5, 0.5, False)
    assert unread["unread"]


def test_recorded_calls_are_not_quoted(tmp_path):
    x = uniform(2, 2000)
    result = fit(make_job(tmp_path, x, np.where(x[0] * x[1] > 0.3, np.nan, x[1])))
    assert "NaN or infinite" in result["reason"]
    assert " = " not in result["reason"]
    assert chosen(fit(make_job(tmp_path, x, x[0] + x[1])))["errors"][0]["worst"] == []
