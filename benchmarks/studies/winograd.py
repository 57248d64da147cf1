"""Prints each layer's time beside cuBLAS's and cuDNN's, after `run.py convolutions`."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import joblib

from harness.bench import TUNING_SECONDS, Bench, Settings
from harness.options import add_arch, add_tiny
from harness.results import EXACT, Result, load_results
from harness.stages import Stages
from harness.tables import print_table
from harness.tools import WORK
from harness.workspace import work_folder
from programs.winograd import BENCHMARKS, Convolutions, cudnn, measured_layers, milliseconds

TITLES = ["Layer", "Variant", "Whole, µs", "Product, µs", "`l2` error"]
BASELINES = [("exact", EXACT, ""), ("cuBLAS fp32", EXACT, "cublas"), ("cuBLAS TF32", EXACT, "cublas-tf32")]


def rows(benchmark: Convolutions, result: Result, with_cudnn: bool) -> Iterator[list[str]]:
    tuned = [(f"tuned at {budget}", budget, "") for budget in benchmark.budgets]
    for layer in measured_layers(result):
        for name, build, variant in [*BASELINES, *tuned]:
            measured = result.builds[build]
            error = measured.figures.get(" ".join(filter(None, (layer, variant, "error"))))
            if error is None:
                continue
            times = (milliseconds(measured, layer, part) for part in (variant, f"{variant} product".strip()))
            yield [layer, name, *(f"{1000 * time:.1f}" for time in times), f"{error:.5%}"]
        for name, tf32 in (("cuDNN fp32", False), ("cuDNN TF32", True)) if with_cudnn else ():
            figures = cudnn.measure(layer, benchmark.batch, tf32)
            yield [layer, name, f"{1000 * figures.milliseconds:.1f}", "", f"{figures.error:.5%}"]


def tuned_under_each(options: argparse.Namespace) -> Stages:
    with work_folder() as folder:
        (folder / "stores").mkdir()
        settings = Settings(folder, folder / "stores", options.arch, options.tiny, TUNING_SECONDS)
        benches = [Bench(replace(each, metric="each"), settings) for each in BENCHMARKS if each.batch > 1]
        stages = Stages(benches, joblib.cpu_count(), rounds=2)
        stages.tune()
        stages.measure_tuned()
    return stages


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", nargs="?", type=Path, default=WORK / "results.json", help="the runner's")
    parser.add_argument("--each", action="store_true", help="tune and measure anew, under the default metric")
    add_arch(parser)
    add_tiny(parser)


def run(options: argparse.Namespace) -> list[str]:
    if options.each:
        stages = tuned_under_each(options)
        if stages.failed:
            return stages.failed
    results = stages.results if options.each else load_results(options.results)
    measured = [(each, results[each.name]) for each in BENCHMARKS if each.name in results]
    if not measured:
        return [f"{options.results} has no convolutions: run `python benchmarks/run.py convolutions` first"]
    obstacle = cudnn.why_unavailable()
    print(f"cuDNN is left out: {obstacle}" if obstacle else cudnn.version())
    for benchmark, result in measured:
        print_table(f"{benchmark.title}, on {result.gpu}", TITLES, rows(benchmark, result, obstacle is None))
        print()
        for budget in benchmark.budgets:
            build = result.builds[budget]
            print(f"- chosen at {budget}: {build.choice}, with an `each` error of {build.each:.3%}")
        for figure in benchmark.figures(result):
            print("-", ": ".join(figure.cells()))
    return []
