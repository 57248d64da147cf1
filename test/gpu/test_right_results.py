"""Programs whose results a default build could get wrong without a word."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import toolkit
from folder import Folder

SOURCES = Path(__file__).parent / "right"


def error(given, exact):
    return np.linalg.norm(given - exact) / np.linalg.norm(exact)


@pytest.fixture(scope="module")
def shade(tmp_path_factory, device):
    folder = Folder(tmp_path_factory.mktemp("shade"), device, SOURCES)
    folder.approxcc("profile", "shade.cu", "--run", "{} 0.5 >/dev/null")
    folder.build("shade.cu")
    assert [region["state"] for region in folder.regions("shade.cu")] == ["approximated"] * 2
    return folder


def test_a_value_that_no_call_read_runs_exactly(shade):
    profiled, zero = shade.numbers(0.5), shade.numbers(0)
    assert 1e-5 < error(profiled[:, 0], profiled[:, 1]) < 0.02
    assert error(zero[:2048, 0], zero[:2048, 1]) < 1e-5
    assert "haze = 0.5, medium.glow not read" in shade.approxcc("regions", "shade.cu").stdout


def test_a_probability_stays_one(shade):
    results = shade.numbers(0.5)[:, 0]
    assert 0 <= results.min() <= results.max() <= 1


def test_a_result_beyond_the_profiles_is_not_clamped(shade):
    results = shade.numbers(0.5, "corner")
    assert results[:, 3].max() > 15
    assert np.abs(results[:, 2] / results[:, 3] - 1).max() < 0.01


@toolkit.wide
def test_a_refit_learns_nothing_from_an_input_that_was_not_read(shade):
    shade.build("shade.cu", "--approx-control", program="controlled")
    shade.run("./controlled", 0.75, APPROXCC_AUDIT="1", APPROXCC_STATS="today.json")
    (region, _) = json.loads((shade.path / "today.json").read_text())["regions"]
    assert {row[2] for row in region["audited_calls"]} == {"unwritten"}
    assert {row[2] for row in region["outside_calls"]} == {0.75}
    report = shade.approxcc("report", "shade.cu", "--stats", "today.json", "--json").stdout
    assert [each["outside_calls"] for each in json.loads(report)["statistics"]["regions"]] == [[], []]


@pytest.fixture(scope="module")
def sums(tmp_path_factory, device):
    folder = Folder(tmp_path_factory.mktemp("sums"), device, SOURCES, ["--approx-force", *device.hasty])
    folder.approxcc("profile", "sums.cu", "--run", "{} 0 >/dev/null")
    folder.build("sums.cu")
    return folder


def test_a_stated_sum_holds_whatever_the_output_held(sums):
    states = [region["state"] for region in sums.regions("sums.cu")]
    assert states[:4] == ["approximated"] * 3 + ["refused"]
    x = (np.arange(1024) * 29 % 97 / 97).reshape(32, 32)
    old = 5.0 * (np.arange(1024) % 7).reshape(32, 32)
    expected = [x.T @ x, old / 2 + x @ x, old + x @ x, old + x @ x, x @ x]
    for given, exact in zip(sums.numbers(5), expected, strict=True):
        assert error(given, exact.ravel()) < 1e-3


def test_an_instantiation_that_was_not_launched_stays_exact_until_it_is(sums):
    # Only the template stays a region.
    sums.edit("sums.cu", "#pragma approx matmul(g", "// ")
    assert "remark: 'sized<16>" in sums.build("sums.cu", "--approx-strict").stderr
    assert "never launched" in sums.regions("sums.cu")[-1]["reason"]
    sums.approxcc("profile", "sums.cu", "--run", "{} 0 both >/dev/null")
    sums.approxcc("fit", "sums.cu")
    assert sums.regions("sums.cu")[-1]["state"] == "approximated"


@pytest.fixture(scope="module")
def terms(tmp_path_factory, device):
    folder = Folder(tmp_path_factory.mktemp("terms"), device, SOURCES)
    folder.approxcc("profile", "terms.cu", "--run", "{} 256 1")
    folder.approxcc("fit", "terms.cu")
    return folder


@pytest.mark.parametrize(
    ("precision", "bias"),
    [("split", 5e-7), ("fp16", 5e-5), toolkit.wide_case("tf32", 5e-5), toolkit.wide_case("bf16", 5e-5)],
)
def test_no_bias_grows_with_the_terms_and_no_operand_vanishes(terms, device, precision, bias):
    (file,) = (terms.path / ".approxcc").glob("*.json")
    file.write_text(re.sub(r'"choice": "[^"]*"', f'"choice": "{precision} 16x64x64"', file.read_text()))
    terms.build("terms.cu", "--approx-strict")
    assert abs(terms.numbers(device.pick(real=1 << 20, simulated=1 << 16), 1)) < bias
    assert abs(terms.numbers(256, 1e-41)) < 1e-4


@toolkit.wide
def test_a_precision_is_not_chosen_for_errors_that_average_out(terms):
    terms.edit("terms.cu", "error(1 %)", "error(0.01%)")
    terms.approxcc("profile", "terms.cu", "--run", "{} 1024 1")
    assert "split" in terms.approxcc("fit", "terms.cu").stdout


@pytest.mark.parametrize(
    ("flags", "apart", "nodes"), [([], True, 1), (["--approx-fixed-graphs"], True, 3), ([], False, 3)]
)
def test_a_graph_holds_the_users_kernel_where_other_code_could_edit_it(tmp_path, device, flags, apart, nodes):
    folder = Folder(tmp_path, device, SOURCES)
    folder.edit(
        "graph_kernels.cu",
        "return 3 * x + 1;",
        "float y = 0; for (int k = 0; k < 999; ++k) y += x * k; return y;",
    )
    if apart:
        folder.build("-c", "graph_kernels.cu", *flags, program="kernels.o")
    folder.build("kernels.o" if apart else "graph_kernels.cu", "graph_editor.cu")
    assert int(folder.run("./program", APPROXCC_DEFER_FROM="1").stdout) == nodes


@pytest.mark.parametrize("warm_up", ["launch", "attributes", "eager"])
def test_the_first_deferred_launch_waits_for_no_running_kernel(tmp_path, gpu, warm_up):
    if gpu.is_simulated:
        pytest.skip("the simulator runs one kernel at a time")
    folder = Folder(tmp_path, gpu, SOURCES)
    folder.edit(
        "waiting.cu", "return 3 * x + 1;", "float y = 1; for (int k = 0; k < 999; ++k) y += x * k; return y;"
    )
    loading = {"CUDA_MODULE_LOADING": "EAGER" if warm_up == "eager" else "LAZY"}
    for flags in (["--approx-off"], []):
        folder.build("waiting.cu", *flags)
        assert folder.run("./program", warm_up, **loading).stdout == "met\n", flags
    assert folder.regions("waiting.cu")[0]["deferred"]
