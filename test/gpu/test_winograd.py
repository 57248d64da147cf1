"""The convolutions of benchmarks/programs/winograd, exact and rewritten, against direct ones in fp64."""

import numpy as np
import pytest
import toolkit
from target_programs import LAYERS, WINOGRAD, build, failure, figures, kernels_on_tensor_cores, tiled_products

FP32_ERROR = 2e-5


@pytest.fixture(scope="module")
def exact(nvcc, approxcc, device, tmp_path_factory):
    return build("winograd", device, tmp_path_factory, rewritten=False)


@pytest.fixture(scope="module")
def rewritten(nvcc, approxcc, device, tmp_path_factory):
    return build("winograd", device, tmp_path_factory, rewritten=True)


def test_own_products_and_cublas_match_fp64_when_timed_too(exact, tmp_path):
    output = tmp_path / "errors.npy"
    printed = figures(exact, "measure", *WINOGRAD, "--calls", 1, "--replays", 1, "--output", output)
    for layer in LAYERS:
        assert 0 < float(printed[f"{layer} error"]) < FP32_ERROR
        assert 0 < float(printed[f"{layer} cublas error"]) < FP32_ERROR
        assert 0 < float(printed[f"{layer} cublas-tf32 error"]) < 0.005
    assert np.load(output)[:, 0] == pytest.approx(
        [float(printed[f"{each} error"]) for each in LAYERS], rel=1e-2
    )
    l2, each = np.load(output).T
    assert ((l2 < each) & (each < 30 * l2)).all()
    assert float(printed["milliseconds"]) > 0


def test_an_error_over_the_tolerance_fails(exact):
    status, message = failure(
        exact, "check", "--layers", "3x3-4-4", "--batch", 1, "--side", 4, "--tolerance", 1e-12
    )
    assert status == 1
    assert "3x3-4-4: the l2 error against fp64 is" in message


def test_an_output_of_zeros_fails_even_if_it_is_right(exact, tmp_path):
    """With this seed the one output is negative before the ReLU."""
    one_number = ["--batch", 1, "--side", 1, "--seed", 1]
    figures(exact, "run", "--layers", "1x1-1-1", *one_number, "--output", tmp_path / "output.npy")
    assert np.load(tmp_path / "output.npy").item() < 0
    assert "all zeros" in failure(exact, "check", "--layers", "1x1-1-1-relu", *one_number)[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "must be a command"),
        (["convolve"], "unknown command convolve"),
        (["run", "--bach", "2"], "unknown option --bach"),
        (["run", "--batch"], "--batch needs a value"),
        (["run", "--batch", "0"], "from 1 to 4096, not 0"),
        (["run", "--batch", "1.5"], "whole number"),
        (["run", "--layers", "5x5-8-8"], "'5x5-8-8' is no layer"),
        (["run", "--layers", "3x3-8-8,"], "'' is no layer"),
        (["run", "--batch", "4096", "--side", "512"], "too large"),
    ],
)
def test_wrong_usage_names_its_cause(exact, arguments, cause):
    status, message = failure(exact, *arguments)
    assert status == 2
    assert cause in message


def test_both_products_are_rewritten_for_tensor_cores(rewritten, cuobjdump):
    assert tiled_products("winograd", kernels_on_tensor_cores(cuobjdump, rewritten)) == {
        "winograd",
        "pointwise",
    }


def test_rewritten_layers_are_approximate_and_within_their_budgets(rewritten):
    printed = figures(rewritten, "measure", *WINOGRAD, "--seed", 2, "--calls", 1, "--replays", 1)
    for layer in LAYERS:
        assert FP32_ERROR < float(printed[f"{layer} error"]) < (0.005 if layer.startswith("3x3") else 0.001)


@pytest.mark.parametrize("batch", [1, 64])
def test_the_real_layers_match_fp64(gpu, exact, batch):
    if gpu.is_simulated:
        pytest.skip("too large to simulate")
    for layers in ("3x3", "1x1"):
        figures(exact, "check", "--layers", layers, "--batch", batch, "--tolerance", FP32_ERROR)


@pytest.mark.parametrize("tool", ["memcheck", "racecheck"])
def test_it_is_clean_under_the_sanitizer(sanitizer, exact, rewritten, tool):
    toolkit.in_parallel(
        lambda program: toolkit.run_sanitized(tool, [program, "run", *WINOGRAD, "--calls", 1]),
        (exact, rewritten),
    )
