"""Compares the GPU's tanh and tensor-core sums with the rules that the emulation follows."""

import argparse
from pathlib import Path

import numpy as np

from harness import tools
from harness.options import add_arch
from harness.workspace import work_folder
from programs import PROGRAMS
from programs.references import Array

LANES = 1 << 16
OPERANDS = np.dtype([("activations", "f2", 8), ("weights", "f2", 8), ("half", "f2", 8), ("float", "f4", 8)])
RESULTS = np.dtype([("half", "f2", 8), ("float", "f4", 8), ("tanh", "f4", 3), ("padding", "f4")])


def random_operands() -> Array:
    generator, operands = np.random.default_rng(0), np.zeros(LANES, OPERANDS)
    for name in OPERANDS.names or ():
        operands[name] = generator.standard_normal((LANES, 8))
    return operands


def run_probe(operands: Array, folder: Path, arch: str) -> Array:
    source = PROGRAMS / "network/rounding.cu"
    tools.run([tools.nvcc(), f"-arch={arch}", "-I", tools.RUNTIME, source, "-o", folder / "probe"])
    operands.tofile(folder / "operands")
    tools.run([folder / "probe", folder / "operands", folder / "results"])
    return np.fromfile(folder / "results", RESULTS)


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


def add_options(parser: argparse.ArgumentParser) -> None:
    add_arch(parser)


def run(options: argparse.Namespace) -> list[str]:
    operands = random_operands()
    with work_folder() as folder:
        results = run_probe(operands, folder, options.arch)
    report_sums(operands, results)
    report_tanh(results)
    return []
