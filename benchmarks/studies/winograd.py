"""Prints each layer's time beside cuBLAS's and cuDNN's, after `run.py convolutions`."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from harness.results import EXACT, Result, load_results
from harness.tables import print_table
from harness.tools import WORK
from programs.winograd import BENCHMARKS, Convolutions, cudnn, measured_layers, milliseconds

TITLES = ["Layer", "Variant", "Whole, µs", "Product, µs", "`l2` error"]


def rows(benchmark: Convolutions, result: Result, with_cudnn: bool) -> Iterator[list[str]]:
    tuned = [(f"tuned at {budget}", budget, "") for budget in benchmark.budgets]
    for layer in measured_layers(result):
        for name, build, variant in [("exact", EXACT, ""), ("cuBLAS fp32", EXACT, "cublas"), *tuned]:
            measured = result.builds[build]
            times = (milliseconds(measured, layer, part) for part in (variant, f"{variant} product".strip()))
            error = measured.figures[" ".join(filter(None, (layer, variant, "error")))]
            yield [layer, name, *(f"{1000 * time:.1f}" for time in times), f"{error:.5%}"]
        for name, tf32 in (("cuDNN fp32", False), ("cuDNN TF32", True)) if with_cudnn else ():
            figures = cudnn.measure(layer, benchmark.batch, tf32)
            yield [layer, name, f"{1000 * figures.milliseconds:.1f}", "", f"{figures.error:.5%}"]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", nargs="?", type=Path, default=WORK / "results.json", help="the runner's")


def run(options: argparse.Namespace) -> list[str]:
    results = load_results(options.results)
    measured = [(each, results[each.name]) for each in BENCHMARKS if each.name in results]
    if not measured:
        return [f"{options.results} has no convolutions: run `python benchmarks/run.py convolutions` first"]
    obstacle = cudnn.why_unavailable()
    print(f"cuDNN is left out: {obstacle}" if obstacle else cudnn.version())
    for benchmark, result in measured:
        print_table(f"{benchmark.title}, on {result.gpu}", TITLES, rows(benchmark, result, obstacle is None))
        print()
        for budget in benchmark.budgets:
            print(f"- chosen at {budget}: {result.builds[budget].choice}")
        for figure in benchmark.figures(result):
            print("-", ": ".join(figure.cells()))
    return []
