"""How far a model of recorded calls reaches past their extremes, and how coarse a table an average allows."""

from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from fitting import chosen, evaluate, fit, make_job, uniform, wave

from approxcc_trainer import oracle
from approxcc_trainer.dataset import divide
from approxcc_trainer.job import Input, Range
from approxcc_trainer.margins import with_margins
from approxcc_trainer.samples import read_samples

ROWS = 4000


def answering(function):
    return mock.patch.object(oracle, "ask", lambda _, x: np.atleast_2d(function(x)))


def ends(folder, x, function, **options):
    job = make_job(folder, x, function(x), oracle=("answer",), **options)
    with answering(function), np.errstate(all="ignore"):
        return [(span.low, span.high) for span in divide(job, with_margins(job, read_samples(job))).domain]


@pytest.mark.parametrize("metric", ["l2", "each"])
def test_another_run_like_the_profile_has_no_exact_call(tmp_path, metric):
    x, fresh = uniform(2, ROWS), uniform(2, 200_000, seed=1)
    with answering(wave):
        candidate = chosen(fit(make_job(tmp_path, x, wave(x), 0.03, metric, oracle=("answer",))))
    given, taken = evaluate(candidate, fresh, wave(fresh)[None])
    assert not taken.any()
    assert np.linalg.norm(given - wave(fresh)) <= 0.03 * np.linalg.norm(wave(fresh))


@pytest.mark.parametrize("seed", range(5))
def test_the_ends_pass_those_of_an_even_distribution_by_little(tmp_path, seed):
    for low, high in ends(tmp_path, uniform(2, ROWS, seed), wave):
        assert -1.02 < low < -1 and 1 < high < 1.02


@pytest.mark.parametrize(
    "beyond", [lambda x: wave(x) + 0.5, lambda x: np.full(x.shape[1], np.nan)], ids=["jump", "nan"]
)
def test_an_end_stays_before_trouble(tmp_path, beyond):
    x = uniform(2, ROWS)
    (low, high), _ = ends(tmp_path, x, lambda x: np.where(x[0] < 1, wave(x), beyond(x)))
    assert (low < -1, high) == (True, x[0].max())


def test_an_end_passes_neither_zero_nor_a_declared_range_nor_a_clamp(tmp_path):
    x = uniform(3, ROWS)
    x[0], x[2] = np.abs(x[0]), x[2].clip(-0.5, 0.5)
    inputs = (Input("size"), Input("declared", range=Range(-1, 1)), Input("clamped"))
    size, declared, clamped = ends(tmp_path, x, wave, inputs=inputs)
    assert (size[0], declared, clamped) == (x[0].min() / 2, (-1, 1), (-0.5, 0.5))


def test_samples_that_do_not_fill_their_box_or_code_that_fails_get_none(tmp_path):
    x = uniform(2, ROWS)
    job = make_job(tmp_path, x, wave(x), oracle=("false",))
    assert len(with_margins(job, read_samples(job))) == ROWS
    x[1] = x[0] + x[1] / 100
    job = make_job(tmp_path, x, wave(x), oracle=("answer",))
    with answering(wave):
        assert len(with_margins(job, read_samples(job))) == ROWS


def test_a_table_spends_the_budget_of_an_average(tmp_path):
    def peak(x):
        return 1 + 1 / np.sqrt(0.2 + (x**2).sum(axis=0))

    x = uniform(3, 40_000)
    job = replace(
        make_job(tmp_path, x, peak(x), 0.002, oracle=("answer",)), technique="table", exact_cost=500
    )
    with answering(peak):
        table = chosen(fit(job))
    assert 0.3 * 0.002 < table["errors"][0]["metrics"]["l2"] < 0.002
