"""Whole fits, each judged on fresh points by an evaluation that shares no code with the trainer."""

import sys
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from fitting import chosen, evaluate, fit, make_job, uniform, wave

from approxcc_trainer import oracle, plan
from approxcc_trainer.acceptance import load
from approxcc_trainer.dataset import divide
from approxcc_trainer.job import Input, Range
from approxcc_trainer.samples import read_samples
from programs.references import error

ROWS = 8000
UNWRITTEN = np.array(0x7FF8000000AB5E17).view(np.float64)


def fresh_error(candidate, function, metric="l2", shape=lambda x: x):
    x = shape(uniform(len(candidate["domain"]), 50_000, seed=1))
    exact = np.atleast_2d(function(x))
    approximate, taken = evaluate(candidate, x, exact)
    assert taken.mean() < 0.025
    return max(error(metric, *pair) for pair in zip(exact, approximate, strict=True))


def fitted(folder, function, inputs=2, shape=lambda x: x, **options):
    x = shape(uniform(inputs, ROWS))
    return fit(make_job(folder, x, function(x), **options))


@pytest.fixture
def small_networks(monkeypatch):
    """A hopeless search ends sooner."""
    monkeypatch.setattr(plan, "HIDDEN_DESIGNS", [each for each in plan.HIDDEN_DESIGNS if each.width == 16])


@pytest.mark.parametrize("metric", ["l2", "l1", "mean_rel", "p99_rel", "max_rel", "max_abs"])
def test_the_budget_holds_on_fresh_points(tmp_path, metric):
    candidate = chosen(fitted(tmp_path, wave, metric=metric))
    assert fresh_error(candidate, wave, metric) <= 0.01
    assert candidate["errors"][0]["metrics"]["l2"] == pytest.approx(fresh_error(candidate, wave), rel=0.25)


def test_the_front_rises_in_cost_and_keeps_the_worst_calls(tmp_path):
    result = fitted(tmp_path, wave, budget=0.002, recorded=False)
    costs = [candidate["cost"] for candidate in result["candidates"]]
    assert len(costs) > 2
    assert costs == sorted(costs)
    errors = chosen(result)["errors"][0]
    worst = errors["worst"][0]
    assert worst["exact"] == pytest.approx(wave(worst["inputs"]))
    assert abs(worst["approximate"] - worst["exact"]) == errors["metrics"]["max_abs"]


def test_a_linear_region_has_no_hidden_layer_and_no_fp16_error(tmp_path):
    def plane(x):
        return [3 * x[0] - x[1] + 5, x[1] * 1e-30]

    candidate = chosen(fitted(tmp_path, plane, budget=1e-5))
    assert len(candidate["layers"]) == 1
    assert fresh_error(candidate, plane) < 1e-6


@pytest.mark.parametrize("value", [0.0, -3.5])
def test_a_constant_is_exact(tmp_path, value):
    candidate = chosen(fitted(tmp_path, lambda _: np.full(ROWS, value), metric="max_rel"))
    assert np.all(evaluate(candidate, uniform(2, 100) / 2, np.nan)[0] == value)


def test_values_over_many_decades_are_fitted_in_logarithms(tmp_path):
    def blend(x):
        return -1e50 * x[0] * np.sqrt(x[1] / (x[0] + x[1]))

    def spread(x):
        return 10 ** (3 * x - 27)

    candidate = chosen(fitted(tmp_path, blend, shape=spread, metric="p99_rel", budget=0.02))
    assert [each["transform"] for each in candidate["features"] + candidate["outputs"]] == ["log"] * 3
    assert fresh_error(candidate, blend, "p99_rel", spread) <= 0.02


def test_a_flag_picks_among_functions_and_an_input_that_never_varied_has_no_feature(tmp_path):
    def switch(x):
        return np.choose(x[1].astype(int), [np.sin(2 * x[0]), 3 - x[0] ** 2, x[0]])

    def shape(x):
        return np.array([x[0], np.floor(1.5 * x[1] + 1.5), np.full(x.shape[1], 0.25)])

    candidate = chosen(fitted(tmp_path, switch, inputs=3, shape=shape))
    assert candidate["domain"][1]["values"] == [0, 1, 2]
    assert {feature["input"] for feature in candidate["features"]} == {0, 1}
    assert fresh_error(candidate, switch, shape=shape) <= 0.01


@pytest.mark.parametrize(("effect", "used"), [(0, 4), (0.1, 5)])
def test_an_input_with_no_effect_loses_its_feature_but_not_its_guard(tmp_path, effect, used):
    x = uniform(5, 20000)
    model = chosen(fit(make_job(tmp_path, x, wave(x) + 0.2 * (x[2] + x[3]) + effect * x[4])))
    assert [feature["input"] for feature in model["features"]] == list(range(used))
    assert model["domain"][4]["high"] == x[4].max()


def test_whole_number_results_are_classified(tmp_path):
    def rings(x):
        return np.select([np.hypot(*x) < 0.4, np.hypot(*x) < 0.9], [40.0, -7], 3)

    candidate = chosen(fitted(tmp_path, rings, metric="mismatch", output_type="integer", budget=0.03))
    assert candidate["outputs"][0]["classes"] == [-7, 3, 40]
    x = uniform(2, 50_000, seed=1)
    assert np.mean(evaluate(candidate, x, rings(x))[0] != rings(x)) <= 0.03


def test_an_output_that_was_never_negative_stays_so(tmp_path):
    candidate = chosen(fitted(tmp_path, lambda x: np.maximum(np.sin(2 * x[0]) * x[1], 0), budget=0.05))
    assert evaluate(candidate, uniform(2, 50_000, seed=1), 1)[0].min() == 0


def test_a_budget_under_the_floor_of_fp16_is_met_with_split_operands(tmp_path):
    candidate = chosen(fitted(tmp_path, lambda x: np.sin(2 * x[0]), inputs=1, budget=5e-5))
    assert candidate["precision"] == "split"
    assert fresh_error(candidate, lambda x: np.sin(2 * x[0])) <= 5e-5


@pytest.mark.usefixtures("small_networks")
def test_a_step_is_met_by_doubting_the_calls_beside_it(tmp_path):
    def step(x):
        return 1.0 * (x[0] > 0.3)

    candidate = chosen(fitted(tmp_path, step, inputs=1, exact_cost=10_000))
    assert fresh_error(candidate, step) <= 0.01
    assert 0 < candidate["exact_share"] <= 0.02
    stalled = 1 - (1 - candidate["exact_share"]) ** 32
    assert candidate["cost"] == pytest.approx(10_000 * stalled, abs=30)


@pytest.mark.parametrize("metric", ["l2", "l1", "mean_rel"])
def test_thin_samples_of_a_step_cannot_vouch_for_the_calls_beside_it(tmp_path, metric):
    def load_of_a_perfect_model(function):
        x = uniform(2, 600)
        job = make_job(tmp_path, x, function(x), 0.005, metric)
        dataset = divide(job, read_samples(job))
        sizes = {index: jump.size for index, jump in dataset.jumps.items()}
        return load(job, dataset.choose, dataset.choose.rows.outputs, sizes)

    assert load_of_a_perfect_model(lambda x: 1.0 + (x[0] > 0.3)) > 1
    assert load_of_a_perfect_model(lambda x: 3 * x[0] - x[1] + 5) < 0.01
    assert load_of_a_perfect_model(wave) < 1


@pytest.mark.parametrize("metric", ["l1", "max_rel"])
def test_an_output_is_fitted_and_judged_only_where_it_is_written(tmp_path, metric):
    x = uniform(2, ROWS)
    y = np.where([x[0] > 0.4, (x[0] < 0.4) & (x[0] > -0.5)], [wave(x), np.exp(x[1])], UNWRITTEN)
    candidate = chosen(fit(make_job(tmp_path, x, y, metric=metric)))
    assert candidate["domain"][0]["low"] == x[0].min()
    assert candidate["doubt"] is None
    x = 0.99 * uniform(2, 50_000, seed=1)
    first, second = evaluate(candidate, x, np.nan)[0]
    assert error(metric, wave(x)[x[0] > 0.4], first[x[0] > 0.4]) <= 0.01
    assert error(metric, np.exp(x[1])[abs(x[0]) < 0.4], second[abs(x[0]) < 0.4]) <= 0.01


@pytest.mark.parametrize("bad", [np.inf, np.nan])
def test_rare_calls_with_no_finite_result_run_exactly(tmp_path, bad):
    def holed(x):
        return np.where(np.hypot(*x) < 0.1, bad, wave(x))

    x = uniform(2, 50_000, seed=1)
    taken = evaluate(chosen(fitted(tmp_path, holed)), x, holed(x))[1]
    assert taken[~np.isfinite(holed(x))].mean() > 0.98
    assert taken.mean() < 0.025


def test_many_such_calls_are_named_as_the_reason(tmp_path):
    result = fitted(tmp_path, lambda x: np.where(x[0] * x[1] > 0.3, np.nan, wave(x)))
    assert result["outcome"] == "over-budget"
    assert "'y0' is NaN or infinite in 1" in result["reason"]


@pytest.mark.usefixtures("small_networks")
def test_noise_is_over_budget_with_the_best_error_and_its_place(tmp_path):
    result = fitted(tmp_path, lambda _: np.random.default_rng(5).normal(size=ROWS), recorded=False)
    assert (result["outcome"], result["choice"]) == ("over-budget", None)
    assert "against a budget of 1%; the error lies " in result["reason"]
    assert ", and is worst at in[i + 0] = " in result["reason"]
    assert result["candidates"][-1]["errors"][0]["metrics"]["l2"] == pytest.approx(1, abs=0.02)


@pytest.mark.usefixtures("small_networks")
def test_a_relative_metric_across_zero_suggests_a_floor(tmp_path):
    result = fitted(tmp_path, lambda x: np.abs(x[0]) * (x[0] * x[1] > 0), metric="max_rel")
    assert result["outcome"] == "over-budget"
    assert "floor(" in result["reason"]


@pytest.mark.parametrize("exact_cost", [1, 3.5])
def test_cheap_code_stays_exact_unless_forced(tmp_path, exact_cost):
    result = fitted(tmp_path, wave, exact_cost=exact_cost)
    assert (result["outcome"], result["choice"]) == ("exact", None)
    assert f"the exact code about {exact_cost}" in result["reason"]
    assert fitted(tmp_path, wave, exact_cost=exact_cost, force=True)["outcome"] == "approximated"


def test_the_model_depends_on_the_seed_and_not_on_the_workers(tmp_path):
    x = uniform(2, ROWS)
    job = make_job(tmp_path, x, wave(x), budget=0.001)
    result = fit(job, workers=1)
    assert fit(job, workers=3) == result
    assert chosen(fit(replace(job, seed=1)))["layers"] != chosen(result)["layers"]


def test_the_reporting_samples_can_veto_a_model_but_not_change_it(tmp_path):
    x = uniform(2, ROWS)
    job = make_job(tmp_path, x, wave(x))
    honest = chosen(fit(job))
    reporting = np.isin(x[0], divide(job, read_samples(job)).report.rows.inputs[0])
    result = fit(make_job(tmp_path, x, wave(x) + 0.5 * reporting))
    assert result["outcome"] == "over-budget"
    assert result["candidates"][-1]["layers"] == honest["layers"]


ORACLE = """
import sys, numpy as np
x = np.fromfile(sys.argv[2]).reshape(-1, 2)
with open(sys.argv[1], "ab") as log:
    x.tofile(log)
(np.sqrt(np.hypot(*x.T)) + 1).tofile(sys.argv[3])
"""


def test_the_oracle_is_asked_about_the_places_where_the_error_is_worst(tmp_path):
    x, log = uniform(2, ROWS), tmp_path / "questions"
    command = (sys.executable, "-c", ORACLE, str(log))
    inputs = (Input("a", range=Range(-1, 1)), Input("b", range=Range(-1, 1)))
    y = np.sqrt(np.hypot(*x)) + 1
    assert chosen(fit(make_job(tmp_path, x, y, 0.04, "max_abs", inputs=inputs, oracle=command)))
    asked = np.fromfile(log).reshape(-1, 2).T
    assert np.abs(asked).max() <= 1
    assert np.mean(np.hypot(*asked) < 0.2) > 3 * np.mean(np.hypot(*uniform(2, ROWS)) < 0.2)


@pytest.mark.parametrize("program", ["false", "true", "./missing-program"])
def test_the_search_goes_on_when_the_oracle_fails(tmp_path, capsys, program):
    def spike(x):  # One wild call on the boundary makes the trainer ask for more.
        return wave(x) + 3 * (x[0] == -1)

    x = uniform(2, ROWS)
    x[0, :8] = -1
    inputs = (Input("a", range=Range(-1, 1)), Input("b", range=Range(-1, 1)))
    assert chosen(fit(make_job(tmp_path, x, spike(x), inputs=inputs, boundary_rows=8, oracle=(program,))))
    assert capsys.readouterr().err.count("going on without more samples") == 1


def test_wild_calls_beside_an_edge_are_found_and_doubted(tmp_path):
    def pole(x):  # About one call in 10,000 is off by more than 1.
        return wave(x) + 1e-3 / np.maximum((1 - x[0]) + (1 - x[1]), 0) ** 2

    def answer(_, x):
        return pole(x)[None]

    x = uniform(2, ROWS)
    x[:, :8] = 1
    inputs = (Input("a", range=Range(-1, 1)), Input("b", range=Range(-1, 1)))
    with np.errstate(divide="ignore"), mock.patch.multiple(oracle, ask=answer, MAX_DRAWN=100_000):
        job = make_job(tmp_path, x, pole(x), inputs=inputs, boundary_rows=8, oracle=("answer",))
        candidate = chosen(fit(job))
    assert candidate["doubt"]
    assert fresh_error(candidate, pole) <= 0.01
    corner = 1 - 0.005 * np.abs(uniform(2, 1000))
    assert evaluate(candidate, corner, pole(corner))[1].all()


@pytest.mark.usefixtures("small_networks")
def test_results_of_both_signs_over_600_decades_end_in_a_verdict(tmp_path):
    x = uniform(2, 500)
    y = np.sign(x[0]) * 10 ** (300 * x[1])
    assert fit(make_job(tmp_path, x, y, metric="mean_rel", output_type="double"))["outcome"] == "over-budget"
