"""The members of a job that the tuner, the deferred pass and a refit set."""

from dataclasses import replace

import numpy as np
import pytest
from fitting import chosen, evaluate, fit, make_job, uniform, wave

from approxcc_trainer.job import parse_shape
from programs.references import error


def spiked(x):
    """Smooth, but for the half a percent of calls beside one face."""
    return np.sin(2 * x[0]) + 2 + 3 * (x[0] > 0.99)


def test_the_tuner_gets_one_network_at_three_exact_shares(tmp_path):
    x = uniform(1, 8000)
    result = fit(make_job(tmp_path, x, spiked(x), budget=0.02, max_cost=6.2, tuning=True))
    doubting = [each for each in result["candidates"] if each["layers"] == chosen(result)["layers"]]

    fresh, errors = uniform(1, 50000, seed=1), []
    for share in (0.002, 0.01, 0.05):
        candidate = min(doubting, key=lambda each: abs(each["exact_share"] - share))
        (found,), taken = evaluate(candidate, fresh, spiked(fresh))
        assert taken.mean() == pytest.approx(share, abs=0.002, rel=0.3)
        errors.append(error("l2", spiked(fresh), found))
    assert errors[2] < errors[1] < min(0.02, errors[0] / 2)


def test_no_network_beyond_the_largest_cost_is_fitted(tmp_path):
    x = uniform(2, 2000)
    needed = chosen(fit(make_job(tmp_path, x, wave(x), budget=0.05)))["cost"]
    result = fit(make_job(tmp_path, x, wave(x), budget=0.05, max_cost=needed - 0.1))
    assert result["outcome"] == "over-budget"
    assert max(candidate["cost"] for candidate in result["candidates"]) < needed


def test_nothing_is_fitted_if_every_network_costs_too_much(tmp_path):
    x = uniform(2, 2000)
    result = fit(make_job(tmp_path, x, wave(x), max_cost=1))
    assert (result["outcome"], result["candidates"]) == ("exact", [])
    assert "the limit is 1" in result["reason"]


def test_doubt_pays_sooner_when_exact_calls_are_deferred(tmp_path):
    x = uniform(1, 8000)
    # At 1% of calls, 27% of the warps wait in place: 5.3 + 2.2 ps is over three quarters of 8.
    job = make_job(tmp_path, x, spiked(x), budget=0.02, max_cost=6.2, exact_cost=8)
    assert fit(job)["outcome"] == "exact"
    candidate = chosen(fit(replace(job, deferred=True)))
    assert candidate["cost"] > 6  # The stored cost still assumes the worse case.


def test_a_model_is_fitted_again_in_its_own_shape(tmp_path):
    x = uniform(2, 2000)
    job = make_job(tmp_path, x, wave(x), budget=0.05)
    first = chosen(fit(job))
    # These samples are linear, so a search would give no hidden layer.
    job = make_job(tmp_path, 2 * x, x[0] + x[1] + 5, budget=0.05, shape=parse_shape(first))
    again = chosen(fit(job))
    assert [np.shape(each["weights"]) for each in again["layers"]] == [
        np.shape(each["weights"]) for each in first["layers"]
    ]
    assert again["activation"] == first["activation"]
    fresh = 0.9 * uniform(2, 5000, seed=1)
    assert error("l2", fresh.sum(axis=0) + 5, evaluate(again, 2 * fresh, np.nan)[0][0]) < 0.05
