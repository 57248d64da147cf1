"""A region with more inputs than a network takes, from its profile to its copy in cheaper arithmetic."""

import json
from pathlib import Path

import numpy as np
import pytest
from folder import Folder

FLAGS = ("--approx-force", "--approx-technique=math")
CALLS = 2048


def calls(seed, count):
    values = np.random.default_rng(seed).uniform(1, 2, (count, 67))
    values[:, 0] = (2 * values[:, 0] - 3.2).astype(np.float32)
    return values


@pytest.fixture(scope="module")
def program(tmp_path_factory, device):
    program = Folder(tmp_path_factory.mktemp("many"), device, Path(__file__).parent / "many_inputs", FLAGS)
    np.savetxt(program.path / "profiled.txt", calls(1, CALLS))
    program.approxcc("profile", "program.cu", "--run", "{} profiled.txt")
    program.build("program.cu", "--approx-control")
    return program


def test_calls_are_copied_up_to_the_ends_of_the_first_and_the_last_input(program):
    (variant,) = json.loads(program.stored())["variants"]
    domain = {each["input"]: each for each in variant["math"]["candidates"][0]["domain"]}
    end = np.float32(domain["phase"]["high"])
    assert (len(domain), domain["phase"]["low"]) == (67, -end)
    other, past = calls(2, 64), np.nextafter(end, np.float32(np.inf))
    other[:5, 0] = end, -end, past, -past, np.nan
    other[5, -1] = 1.01 * domain["parameters[65]"]["high"]
    np.savetxt(program.path / "other.txt", other)
    printed = program.run("./program", "other.txt", APPROXCC_STATS="stats.json").stdout
    wanted = 3 + np.sin(other[:, 0]) + (other[:, 1::2] * np.exp(-other[:, 2::2])).sum(axis=1)
    assert np.array(printed.split(), float) == pytest.approx(wanted, rel=1e-4, nan_ok=True)
    (counted,) = json.loads((program.path / "stats.json").read_text())["regions"]
    assert (counted["calls"]["network"], counted["calls"]["outside"]) == (60, 4)


def test_a_network_is_refused_with_the_count(tmp_path, device):
    flags = ("--approx-force", "--approx-technique=network")
    (region,) = Folder(tmp_path, device, Path(__file__).parent / "many_inputs", flags).regions("program.cu")
    assert "it has 67 inputs, and a network takes up to 64" in region["reason"]
