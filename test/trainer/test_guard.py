"""What the guard admits when the region cannot be run, and what is said when no network will do."""

import re
from dataclasses import replace

import numpy as np
import pytest
from fitting import chosen, fit, make_job, uniform, wave

from approxcc_trainer.acceptance import load
from approxcc_trainer.dataset import HeldOut, divide
from approxcc_trainer.formula import BINARY, UNARY, absent_from, evaluate, holds, may_hold
from approxcc_trainer.gauges import as_fitted, as_judged, default_floor, gauged
from approxcc_trainer.job import Input, Range
from approxcc_trainer.metrics import call_errors, measure
from approxcc_trainer.samples import read_samples

ROWS = 20000


def admitted(folder, x, calls, **options):
    job = make_job(folder, x, x[0] + 5, **options)
    return divide(job, read_samples(job)).admits(calls.astype(np.float32).astype(float)).mean()


def test_independent_inputs_need_no_exclusion(tmp_path):
    job = make_job(tmp_path, x := uniform(4, ROWS), wave(x))
    assert divide(job, read_samples(job)).exclusions == ()


def ring(seed, low=0.8, high=1.0):
    angle, radius = uniform(2, ROWS, seed)
    radius = low + (high - low) * (radius + 1) / 2
    return np.array([radius * np.cos(np.pi * angle), radius * np.sin(np.pi * angle)])


def shares(seed, total=1.0):
    return np.random.default_rng(seed).dirichlet([2, 2, 2], ROWS).T * total


def clusters(seed, gap=5):
    return uniform(1, ROWS, seed) + np.arange(ROWS) % 2 * gap


def levels(seed, shift=0.0):
    return (np.random.default_rng(seed).integers(0, 40, (1, ROWS)) + shift) * 0.3


def flags(seed, are_equal=True):
    first = uniform(1, ROWS, seed)[0] > 0
    return np.array([uniform(1, ROWS, seed + 9)[0], first, first == are_equal], float)


@pytest.mark.parametrize(
    ("draw", "elsewhere"),
    [
        (ring, ring(2, 0, 0.6)),
        (shares, shares(2, 0.99)),
        (clusters, uniform(1, 999) + 2.5),
        (levels, levels(2, 0.5)),
        (flags, flags(2, are_equal=False)),
    ],
)
def test_only_the_neighbourhood_of_samples_is_admitted(tmp_path, draw, elsewhere):
    assert admitted(tmp_path, draw(0), draw(1)) > 0.998
    assert admitted(tmp_path, draw(0), elsewhere) == 0


def test_only_untaken_branches_that_can_be_taken_are_excluded(tmp_path):
    equal, half, beyond = ("in0", "in1", "==f"), ("in0", 0.0, "<f"), (3.0, "in0", "in1", "+f", "<f")
    job = make_job(tmp_path, x := uniform(2, ROWS), wave(x), branches=(equal, half, beyond))
    assert divide(job, read_samples(job)).exclusions == (equal,)


def random_formula(random, depth):
    if depth == 0:
        return (f"in{random.integers(2)}",) if random.random() < 0.7 else (float(random.integers(-2, 3)),)
    name = str(random.choice([*UNARY, *BINARY, *BINARY, "?"]))
    count = 1 if name in UNARY else 2 if name in BINARY else 3
    operands = [token for _ in range(count) for token in random_formula(random, random.integers(depth))]
    return (*operands, name + "f" * int(random.integers(2)))


def test_a_condition_that_holds_somewhere_is_never_ruled_out():
    random, ruled_out = np.random.default_rng(0), 0
    with np.errstate(all="ignore"):
        for _ in range(3000):
            box = [tuple(np.sort(random.integers(-4, 5, 2)) / 2) for _ in range(2)]
            calls = np.array([random.choice(np.linspace(*span, 9), 200) for span in box])
            formula = (
                *random_formula(random, 3),
                *random_formula(random, 1),
                str(random.choice(["<", "=="])),
            )
            formula += ("not",) * int(random.integers(2))
            if not may_hold(formula, box):
                ruled_out += 1
                assert not holds(formula, calls).any(), (formula, box)
    assert ruled_out > 300


def test_a_table_holds_where_it_has_no_bit():
    table = np.random.default_rng(0).random(70) < 0.5
    places = np.arange(-2.0, 100)[None]
    assert evaluate(absent_from(table, ("in0",)), places).tolist() == [1, 1, *~table, *[1] * 30]


@pytest.mark.parametrize(
    ("values", "floor"),
    [([1e-9, 2, 3], 0), ([-1, -2], 0), ([0, 0, 0, 2, 4, 6], 4), ([-5, 1, 2], 2), ([0, 0], 0)],
)
def test_the_default_floor(values, floor):
    assert default_floor(np.array(values, float), np.ones(len(values), bool)) == floor


def test_each_allows_one_call_in_a_thousand_three_times_the_budget():
    exact = np.ones(2000)
    assert measure("each", exact, exact + np.r_[0.09, 0.02, [0.01] * 1998], 0) == pytest.approx(0.03)
    assert measure("each", exact, exact + np.r_[[0.02] * 3, [0.01] * 1997], 0) == pytest.approx(0.02)
    assert measure("each", exact, exact + np.r_[[0.02] * 2, [0.01] * 1998], 0) == pytest.approx(0.01)


def test_a_pixels_last_level_is_no_error():
    errors = call_errors("each", np.array([0.0, 10, 100]), np.array([1.0, 9, 103]), 0, (0, 1))
    assert errors.tolist() == [0, 0, 0.02]


@pytest.mark.parametrize(
    ("metric", "size", "base"),
    [("each", 0.01, 1), ("each", 0.15, 1), ("each", 0.5, None), ("l2", 0.01, None)],
)
def test_an_input_plus_a_small_change_is_held_to_the_change(tmp_path, metric, size, base):
    x = uniform(2, ROWS)
    job = make_job(tmp_path, x, x[1] + size * np.sin(2 * x[0]), metric=metric)
    assert gauged(job, read_samples(job)).outputs[0].change_of == base


def updating_second_input(job):
    return replace(job, outputs=(replace(job.outputs[0], name=job.inputs[1].name),))


@pytest.mark.parametrize("metric", ["each", "mean_rel", "l2"])
def test_an_outlying_term_leaves_a_sum_held_to_its_terms(tmp_path, metric):
    x = uniform(2, ROWS)
    term = 1e-3 * np.sin(2 * x[0])
    term[7] = -1.01 * x[1, 7] - np.sign(x[1, 7]) * 5
    job = updating_second_input(make_job(tmp_path, x, x[1] + term, metric=metric))
    assert gauged(job, read_samples(job)).outputs[0].change_of == 1


def test_a_change_that_cancels_its_input_is_held_to_what_is_left(tmp_path):
    x = uniform(2, ROWS) * [[1], [0.5]] + [[0], [1.5]]
    decayed = x[1] * (0.95 - 0.94 * np.exp(-((8 * x[0]) ** 2)))
    job = make_job(tmp_path, x, decayed, 0.01, "each")
    job = gauged(job, samples := read_samples(job))
    changes = as_fitted(job, samples)
    off = changes.outputs * 1.001
    stated = job.outputs[0].errors(changes.outputs[0], as_judged(job, changes, off)[0])
    given, exact = samples.inputs[1] + off[0], samples.outputs[0]
    assert job.outputs[0].change_of == 1
    assert stated.max() == pytest.approx(np.abs(given / exact - 1).max(), rel=1e-3)
    assert stated.max() > 0.09
    assert load(job, HeldOut(changes), off) > 1


def test_a_miss_says_where_and_offers_clauses_that_are_then_met(tmp_path):
    x = (uniform(1, ROWS) + 1) / 2
    y = (x[0] + 0.01) ** 2 + 3e-4 * np.random.default_rng(1).uniform(0, 1, ROWS)

    def attempt(budget=0.01, span=(0, 1), **options):
        inputs = (Input("x", range=Range(*span)),)
        return fit(make_job(tmp_path, x, y, budget, "each", inputs=inputs, max_cost=8, **options))

    reason = attempt()["reason"]
    assert re.search(r"mostly where x is from 0[.\d]* to 0\.[01]\d*;", reason), reason
    assert chosen(attempt(budget=float(re.search(r"error\((.+?)%\)", reason)[1]) / 100))
    assert chosen(attempt(floor=float(re.search(r"floor\((.+?)\)", reason)[1])))
    assert chosen(attempt(span=tuple(map(float, re.search(r"range\(x, (.+?), (.+?)\)", reason).groups()))))
