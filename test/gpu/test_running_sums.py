"""Copies of the short terms of long sums, fitted to one run and used in another."""

import copy
import json
from pathlib import Path

import numpy as np
import pytest
from folder import Folder

PLACES = np.arange(64)[:, None] * 16 + 0.5
POINTS = 512


def points(seed):
    return np.random.default_rng(seed).uniform(0, (1000, 1), (POINTS, 2)).astype(np.float32).astype(float)


@pytest.fixture(scope="module")
def program(tmp_path_factory, device):
    program = Folder(tmp_path_factory.mktemp("sums"), device, Path(__file__).parent / "sums")
    np.savetxt(program.path / "profiled.txt", points(1))
    program.approxcc("profile", "program.cu", "--run", "{} profiled.txt")
    program.build("program.cu", "--approx-control")
    return program


def test_another_run_is_right_and_approximated_even_far_nearer_zero(program):
    other = points(2)
    other[:2] = points(1).min(axis=0) / 500, points(1).max(axis=0) * 1.1
    np.savetxt(program.path / "other.txt", other)
    printed = program.run("./program", "other.txt", APPROXCC_STATS="stats.json").stdout
    pull, wave = np.array(printed.split(), float).reshape(-1, 2).T
    at, load = other.T
    assert pull == pytest.approx((load / ((PLACES - at) ** 2 + 0.01) ** 1.7).sum(axis=1), rel=1e-4)
    assert wave == pytest.approx((load * np.cos(0.001 * PLACES * at)).sum(axis=1), abs=0.01)
    regions = json.loads((program.path / "stats.json").read_text())["regions"]
    assert [each["calls"]["network"] for each in regions] == [len(PLACES) * POINTS] * 2


def test_code_so_short_needs_a_measurement(program):
    unforced = copy.copy(program)
    unforced.flags = program.flags[:1]
    regions = unforced.regions("program.cu")
    assert [(each["state"], "approxcc tune" in each["remedy"]) for each in regions] == [("exact", True)] * 2


def test_one_outlying_term_leaves_the_others_held_to_the_budget(program):
    places = np.random.default_rng(3).uniform(0, 6, 2000).astype(np.float32).astype(float)
    np.savetxt(program.path / "usual.txt", places)
    np.savetxt(program.path / "outlying.txt", np.insert(places, 1000, 9))
    program.approxcc("profile", "outlier.cu", "--run", "{} outlying.txt")
    program.build("outlier.cu", program="outlier")
    (region,) = program.regions("outlier.cu")
    assert (region["state"], region["model"]["errors"][0]["change_of"]) == ("approximated", "sum")
    x = places + np.arange(64)[:, None] * 1e-3
    assert program.numbers("usual.txt", program="outlier") == pytest.approx(
        (2 + np.sin(3 * x)).sum(axis=1) * 1e-3, rel=0.01
    )


def test_a_call_may_add_many_terms_that_the_sum_swallows(program):
    levels = np.random.default_rng(4).uniform(0, 10, 128).astype(np.float32).astype(float)
    np.savetxt(program.path / "levels.txt", levels)
    program.approxcc("profile", "window.cu", "--run", "{} levels.txt")
    program.build("window.cu", program="window")
    (region,) = program.regions("window.cu")
    assert (region["state"], region["technique"]) == ("approximated", "math")
    centres = np.arange(64)[:, None, None] / 8
    weights = np.exp(-((levels[:, None] + np.arange(16) / 16 - centres) ** 2) / 2)
    assert program.numbers("levels.txt", program="window") == pytest.approx(
        weights.sum(axis=(1, 2)), rel=1e-4
    )
