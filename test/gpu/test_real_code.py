"""Code as people write it: approximated within its budget, and exact where a check at run time fails."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import toolkit
from folder import Folder

SOURCES = Path(__file__).parent / "real_code"
BUDGET = 0.005
ROUNDING = 3e-7
# Tables are the quickest to fit. A pragma that names a network overrules this.
TABLES = {"APPROXCC_TECHNIQUE": "table"}


def evenly_spaced(count, low, high):
    return low + (high - low) * (np.arange(count) + 0.5) / count


def results(folder, *wrapper, program="program", **variables):
    lines = (line.split() for line in folder.run(*wrapper, f"./{program}", **variables).stdout.splitlines())
    return {name: np.array(values, float) for name, *values in lines}


def worst_error(found, exact):
    return np.abs(found / exact - 1).max()


def relaxed(drive_of):
    level = np.ones(150)
    for _ in range(12):
        level = np.sqrt(drive_of(level) + level)
    return level


X = evenly_spaced(150, 0.5, 2)
IDIOMS = {
    "relax": relaxed(lambda _: X),
    "discount": 3 + X + np.exp(-X),
    "cool": np.exp(0.2 + (X - 0.2) / 16),
    "expand": np.log1p(np.log1p(X)) + np.sqrt(X) * (2 + 0.5 * X + 0.25 * X * X),
    "leap": np.exp(X) + np.log1p(np.where(X < 1, X, X * X)),
    "join": X[:75] * np.exp(X[75:]),
    "tint": 3 * np.maximum(X, 1) ** X,
    "swell": np.exp(X.astype(np.float16).astype(float)).astype(np.float16).astype(float),
}


@pytest.fixture(scope="module")
def idioms(device, approxcc, tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("idioms"), device, SOURCES)
    folder.build("idioms.cu", **TABLES)
    folder.results = results(folder)
    return folder


@pytest.mark.parametrize("name", IDIOMS)
def test_an_idiom_is_approximated_within_its_budget(idioms, name):
    assert ROUNDING < worst_error(idioms.results[name], IDIOMS[name]) < BUDGET


def test_a_call_whose_output_is_its_input_runs_exactly(idioms):
    assert worst_error(idioms.results["aliased"], relaxed(lambda level: level)) < 1e-14


SCALES = evenly_spaced(12, 1, 2)
LATTICE = np.sqrt(SCALES[:, None] + 0.1 * np.arange(3, 40, 5)).mean(axis=1)
BLOCKS = {
    "lattice": LATTICE,
    "area": np.exp(-SCALES[:, None] * evenly_spaced(64, 0, 1)).mean(axis=1).repeat(64),
    "filter": 2 * np.sqrt(SCALES) + 1,
}


@pytest.fixture(scope="module")
def blocks(device, approxcc, tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("blocks"), device, SOURCES)
    folder.unsampled = folder.regions("blocks.cu")
    folder.sampled = folder.approxcc("profile", "blocks.cu").stdout
    folder.build("blocks.cu", **TABLES)
    folder.results = results(folder)
    return folder


def test_what_the_cpu_cannot_run_names_the_command_that_samples_it(blocks):
    assert all("'approxcc profile blocks.cu'" in region["remedy"] for region in blocks.unsampled)
    assert blocks.sampled.count("computed on the GPU") == len(blocks.unsampled) == 3


@pytest.mark.parametrize("name", BLOCKS)
def test_a_region_that_the_gpu_sampled_is_within_its_budget(blocks, name):
    assert ROUNDING < worst_error(blocks.results[name], BLOCKS[name]) < BUDGET


def test_all_threads_of_a_block_get_one_result(blocks):
    assert not np.ptp(blocks.results["area"].reshape(12, 64), axis=1).any()


@pytest.mark.parametrize("name", ["other_shape", "one_left"])
def test_a_block_that_is_not_as_it_was_sampled_runs_exactly(blocks, name):
    assert worst_error(blocks.results[name], LATTICE) < ROUNDING


@toolkit.wide
def test_control_audits_all_threads_of_a_block_alike(blocks):
    blocks.build("blocks.cu", "--approx-control", program="controlled", **TABLES)
    found = results(blocks, program="controlled", APPROXCC_AUDIT="1", APPROXCC_STATS="statistics.json")
    assert all(worst_error(found[name], exact) < BUDGET for name, exact in BLOCKS.items())
    assert not np.ptp(found["area"].reshape(12, 64), axis=1).any()
    regions = json.loads((blocks.path / "statistics.json").read_text())["regions"]
    assert {region["name"]: region["calls"]["audited"] for region in regions}["area"] == 12 * 64


def test_a_recording_has_one_call_for_each_whole_block(device, approxcc, tmp_path):
    folder = Folder(tmp_path, device, SOURCES)
    printed = folder.approxcc("profile", "blocks.cu", "--run", "{} > printed").stdout
    assert re.search(r"lattice: \d+ samples of 24 calls.*\narea: \d+ samples of 12 calls", printed)
    file = tmp_path / printed.split("area:")[1].split(" in ")[1].split()[0]
    calls = np.unique(np.load(file))
    assert calls["return"] == pytest.approx(BLOCKS["area"][::64], rel=1e-6)


def weighted(order):
    return (2 + X) * sum(np.exp(-k * X) for k in range(1, order + 1))


@pytest.fixture(scope="module")
def linked(device, approxcc, tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("linked"), device, SOURCES, ["--approx-force", "-rdc=true"])
    folder.build("caller.cu", "callee.cu", **TABLES)
    return folder


def test_a_callee_in_another_file_keeps_its_own_macros_and_statics(linked):
    assert ROUNDING < worst_error(results(linked)["weighted"], weighted(3)) < BUDGET


@pytest.mark.parametrize("tool", ["memcheck", "racecheck", "synccheck"])
@pytest.mark.parametrize("program", ["idioms", "blocks", "linked"])
def test_it_is_clean_under_the_sanitizer(sanitizer, request, program, tool):
    toolkit.run_sanitized(tool, [request.getfixturevalue(program).path / "program"])
