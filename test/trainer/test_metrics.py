import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from approxcc_trainer.metrics import METRICS, measure, upper_bound

numbers = st.integers(-(10**6), 10**6).filter(bool).map(lambda whole: whole / 1024)
calls = st.lists(st.tuples(numbers, numbers), min_size=1, max_size=150)
quick = settings(max_examples=30, deadline=None, derandomize=True, database=None)


def by_definition(metric, pairs, floor):
    ratios = sorted(abs(z - y) / max(abs(y), floor) for y, z in pairs)
    return {
        "each": max(ratios[math.ceil(0.999 * len(ratios)) - 1], ratios[-1] / 3),
        "l2": math.dist(*zip(*pairs, strict=True)) / math.hypot(*(y for y, _ in pairs)),
        "l1": sum(abs(z - y) for y, z in pairs) / sum(abs(y) for y, _ in pairs),
        "mean_rel": sum(ratios) / len(ratios),
        "p99_rel": ratios[math.ceil(0.99 * len(ratios)) - 1],
        "max_rel": ratios[-1],
        "max_abs": max(abs(z - y) for y, z in pairs),
        "mismatch": max(np.mean([y != z for y, z in pairs if y == value]) for value, _ in pairs),
    }[metric]


@pytest.mark.parametrize("metric", METRICS)
@quick
@given(calls, st.sampled_from([0, 0.5, 100]))
def test_matches_its_definition_and_lies_under_its_bound(metric, pairs, floor):
    exact, approximate = np.array(pairs).T
    value = measure(metric, exact, approximate, floor)
    assert value == pytest.approx(by_definition(metric, pairs, floor))
    assert upper_bound(metric, exact, approximate, floor, np.arange(len(pairs))) >= value


@pytest.mark.parametrize("metric", [name for name in METRICS if name != "max_abs"])
@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_does_not_depend_on_the_unit(metric, unit):
    exact, approximate = np.array([1.0, -2, 3]), np.array([1.5, -2, 2])
    assert measure(metric, exact * unit, approximate * unit, 0) == pytest.approx(
        measure(metric, exact, approximate, 0)
    )


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_one_result_that_is_not_finite_fails(metric, bad):
    assert measure(metric, np.ones(500), np.append(np.ones(499), bad), 0) == math.inf


def test_a_call_with_no_finite_result_is_right_only_on_the_exact_path():
    exact = np.array([3.0, 4, math.nan, math.inf])
    assert measure("l2", exact, np.array([3.0, 5, math.nan, math.inf]), 0) == pytest.approx(0.2)
    assert measure("l2", exact, np.array([3.0, 4, 0, math.inf]), 0) == math.inf
    assert measure("mismatch", exact, np.array([3.0, 4, 0, math.inf]), 0) == 1


def bound(metric, errors, groups=None):
    ones = np.ones(len(errors))
    return upper_bound(metric, ones, ones + errors, 0, np.arange(len(errors)) if groups is None else groups)


@pytest.mark.parametrize("metric", ["l1", "l2", "mean_rel", "p99_rel"])
@pytest.mark.parametrize("count", [50, 2000])
def test_the_bound_nearly_always_covers_the_true_error(metric, count):
    random = np.random.default_rng(0)
    truth = {"l1": 1, "mean_rel": 1, "l2": math.sqrt(2), "p99_rel": math.log(100)}[metric] * 1e-3
    assert sum(bound(metric, random.exponential(1e-3, count)) < truth for _ in range(200)) <= 2


def test_repeats_do_not_narrow_the_margin():
    errors = np.random.default_rng(0).exponential(1e-3, 100)
    assert bound("l1", np.tile(errors, 50), np.tile(np.arange(100), 50)) == pytest.approx(bound("l1", errors))


def test_a_heavy_tail_widens_the_margin():
    random = np.random.default_rng(0)
    light, heavy = random.normal(size=16000), random.standard_t(2.5, 16000)
    light, heavy = (1e-3 * errors / errors.std() for errors in (light, heavy))
    assert bound("l2", light) < 1.03e-3
    assert bound("l2", heavy) > 1.1e-3
