"""The budget holds for each call, and for calls unlike the samples, while most calls stay fast."""

import json
from pathlib import Path

import numpy as np
import pytest
import toolkit
from folder import Folder

SOURCES = Path(__file__).parent / "promise"
NAMES = ("reaction", "screened", "stock", "absorption", "advance", "filter", "spread")
RANDOM = np.random.default_rng(0)


def between(first, second=(0, 0), count=2048):
    return np.array([RANDOM.uniform(*first, count), RANDOM.uniform(*second, count)])


def two_clusters(count=4096):
    calls = between((0, 1), count=count)
    calls[0, ::2] += 6
    return calls


def close_pairs(move=1.0, count=4096):
    bid, ratio = between((10, 50), (0.99, 1.01), count)
    return np.array([bid, bid * ratio * move])


class Program(Folder):
    def arguments(self, name, calls):
        np.savetxt(self.path / f"{name}.txt", calls.T)
        return NAMES.index(name), f"{name}.txt"

    def errors(self, name, calls, **options):
        given, exact = self.numbers(*self.arguments(name, calls), **options).T
        return np.abs(given / exact - 1)

    def profile(self, **calls):
        runs = [" ".join(map(str, ["{}", *self.arguments(*pair), ">/dev/null"])) for pair in calls.items()]
        self.approxcc("profile", "program.cu", "--run", " && ".join(runs))

    def region(self, name):
        return next(each for each in self.regions("program.cu") if each["name"] == name)

    def fast_share(self, name, calls):
        inputs = self.fitted[name]["inputs"]
        rows = calls[: len(inputs)].T
        np.savetxt(self.path / "calls.csv", rows, delimiter=",", header=",".join(inputs), comments="")
        lines = self.approxcc("eval", "program.cu", "--region", name, "--input", "calls.csv").stdout
        return 1 - lines.count("exact") / len(rows)


@pytest.fixture(scope="module")
def program(tmp_path_factory, device):
    program = Program(tmp_path_factory.mktemp("promise"), device, SOURCES)
    program.profile(filter=two_clusters(), spread=close_pairs())
    program.build("program.cu")
    program.fitted = {each["name"]: each for each in program.regions("program.cu")}
    return program


def assert_each_within(errors, budget=0.01):
    assert np.quantile(errors, 0.998) <= budget
    assert errors.max() <= 3 * budget


@pytest.mark.parametrize(
    ("name", "calls", "budget"),
    [
        ("reaction", between((0.2, 4), (1, 9)), 0.01),
        ("screened", between((0.2, 15), (0.5, 2)), 0.002),
        ("stock", between((-0.5, 1), (1, 3)), 0.01),
        ("absorption", between((10, 2e6), (1, 2)), 0.01),
        ("filter", two_clusters(), 0.01),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_call_is_within_the_budget_and_fast(program, name, calls, budget):
    errors = program.errors(name, calls)
    assert_each_within(errors, budget)
    assert np.median(errors) > 1e-6
    assert program.fast_share(name, calls) >= 0.95


def test_regions_gives_the_tail_and_the_floor(program):
    (error,) = program.fitted["reaction"]["model"]["errors"]
    assert (error["metric"], error["floor"]) == ("each", 0)
    assert 0 < error["p999"] <= min(error["worst"], 0.01)
    assert error["error"] == pytest.approx(max(error["p999"], error["worst"] / 3))
    assert "return: 99.9% within" in program.approxcc("regions", "program.cu").stdout


def test_a_branch_that_no_sample_took_runs_exactly(program):
    special = [
        (0.25, 1.7),
        (0.75, 2),
        (0.3, 1.5625),
        (0.3, 1),
        (0.3125, 2.5),
        (-0.4, 2),
        (0, 2.3),
        (-0.1, 2.875),
    ]
    given, exact = program.numbers(*program.arguments("stock", np.array(special * 4).T)).T
    assert given.tolist() == exact.tolist() == [-1, -2, -2, -2, -3, -4, -5, -6] * 4
    assert program.fast_share("stock", np.array(special).T) == 0


def test_a_narrow_line_in_a_wide_range_is_found(program):
    assert_each_within(program.errors("absorption", between((60, 61), (1, 2))))


def test_a_repeated_step_is_held_to_its_change(program):
    starts = between((0.5, 1.5), (-0.5, 0.5), 32)
    given, exact = program.numbers(*program.arguments("advance", starts)).T
    assert 1e-6 < np.linalg.norm(given - exact) / np.linalg.norm(exact) < 0.02
    assert [each["change_of"] for each in program.fitted["advance"]["model"]["errors"]] == ["place", "pace"]
    assert program.fast_share("advance", between((-2, 2), (-3, 3))) >= 0.95


def test_calls_between_two_profiled_clusters_are_right(program):
    assert_each_within(program.errors("filter", between((1, 6))))


@pytest.mark.parametrize("move", [1, 0.8, 0.95, 0.985, 1.1])
def test_calls_off_a_profiled_diagonal_are_right_under_l2_too(program, move):
    errors = program.errors("spread", close_pairs(move, 1024))
    assert np.sqrt(np.mean(errors**2)) < 0.01
    assert move != 1 or np.median(errors) > 1e-6


@toolkit.wide
def test_a_loaded_model_has_the_same_guard(program):
    program.build("program.cu", "--approx-control", program="controlled")
    for name, calls in (("spread", close_pairs(0.9, 256)), ("stock", between((0.25, 0.25), (1, 3), 256))):
        done = program.run("./controlled", *program.arguments(name, calls), APPROXCC_STATS="calls.json")
        given, exact = np.loadtxt(done.stdout.splitlines()).T
        np.testing.assert_allclose(given, exact, rtol=1e-4)
        regions = json.loads((program.path / "calls.json").read_text())["regions"]
        assert next(each for each in regions if each["name"] == name)["calls"]["outside"] == 256


def test_newer_samples_that_contradict_a_model_make_it_stale(program):
    (file,) = program.path.glob(".approxcc/*.spread.*.json")
    contents = json.loads(file.read_text())
    for candidate in contents["variants"][0]["candidates"]:
        candidate["outputs"][0]["scale"] *= 0.9  # No figure in the store shows that it is wrong.
    file.write_text(json.dumps(contents))
    assert program.region("spread")["state"] == "approximated"
    program.profile(spread=close_pairs())
    assert program.region("spread")["state"] == "stale"
    assert "newer samples contradict" in program.build("program.cu", "--approx-strict", status=1).stderr
    program.build("program.cu")
    assert program.region("spread")["state"] == "approximated"
    assert np.sqrt(np.mean(program.errors("spread", close_pairs(1, 1024)) ** 2)) < 0.01
