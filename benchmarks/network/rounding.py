"""Compares the GPU's tanh and tensor-core sums with the rules that the emulation follows."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "test" / "gpu"))

import toolkit  # noqa: E402

Array = npt.NDArray[Any]
LANES = 1 << 16
OPERANDS = np.dtype([("activations", "f2", 8), ("weights", "f2", 8), ("half", "f2", 8), ("float", "f4", 8)])
RESULTS = np.dtype([("half", "f2", 8), ("float", "f4", 8), ("tanh", "f4", 3), ("padding", "f4")])


def random_operands() -> Array:
    generator, operands = np.random.default_rng(0), np.zeros(LANES, OPERANDS)
    for name in OPERANDS.names or ():
        operands[name] = generator.standard_normal((LANES, 8))
    return operands


def run_probe(operands: Array, directory: Path) -> Array:
    toolkit.run(
        [
            toolkit.cuda_tool("nvcc"),
            "-arch=native",
            "-I",
            toolkit.RUNTIME,
            HERE / "rounding.cu",
            "-o",
            directory / "probe",
        ]
    )
    operands.tofile(directory / "operands")
    toolkit.run([directory / "probe", directory / "operands", directory / "results"])
    return np.fromfile(directory / "results", RESULTS)


def matrices(registers: Array, order: tuple[int, ...] = (0, 4, 1, 3, 2, 5)) -> Array:
    """From the layout of runtime/approxcc/network/tensor_core.h to 16x16 matrices."""
    return registers.astype(float).reshape(-1, 8, 4, 2, 2, 2).transpose(order).reshape(-1, 16, 16)


def report_sums(operands: Array, results: Array) -> None:
    weights = matrices(operands["weights"], order=(0, 3, 1, 4, 2, 5))
    products = matrices(operands["activations"]) @ weights.transpose(0, 2, 1)
    exact, got = products + matrices(operands["half"]), matrices(results["half"])
    print(f"fp16 sums: {np.mean(exact.astype('f2') == got):.4%} are the exact sum, rounded to nearest")
    exact, got = products + matrices(operands["float"]), matrices(results["float"])
    truncated = (exact.view("u8") >> 29 << 29).view("f8")
    print(f"float sums: {np.mean(truncated == got):.2%} are the exact sum, rounded toward zero;", end=" ")
    print(f"rms difference {np.std(got - truncated) / np.std(exact):.2g} of the sums")


def report_tanh(results: Array) -> None:
    x = np.arange(LANES, dtype="u2").view("f2")
    is_number = ~np.isnan(x)
    exact, (half, single, precise) = np.tanh(x[is_number].astype(float)), results["tanh"][is_number].T
    print(
        f"tanh.approx.f16x2: {np.sum(half != exact.astype('f2'))} of {len(exact)} are not correctly rounded"
    )
    size = np.abs(x[is_number])
    truncated = (exact.astype("f4").view("u4") >> 13 << 13).view("f4")
    rule = np.where(size < 2**-8, x[is_number], np.where(size >= 8, np.sign(exact), truncated))
    print(f"tanh.approx.f16x2: {np.sum(half != rule)} differ from the emulation's rule")
    for name, got in (
        ("tanh.approx.f16x2", half),
        ("tanh.approx.f32", single),
        ("split precision's tanh", precise),
    ):
        print(f"{name}: largest error {np.abs(got - exact).max():.2g}")


def main() -> None:
    operands = random_operands()
    with tempfile.TemporaryDirectory() as directory:
        results = run_probe(operands, Path(directory))
    report_sums(operands, results)
    report_tanh(results)


if __name__ == "__main__":
    main()
