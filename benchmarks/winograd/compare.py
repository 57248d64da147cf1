"""Prints each layer's time beside cuBLAS's and cuDNN's, from the results of `run.py convolutions`."""

import argparse
import sys
from pathlib import Path

from runner.bench import ROOT
from runner.results import EXACT, Result, load_results

from . import BENCHMARKS, Convolutions, cudnn, measured_layers, milliseconds


def rows(benchmark: Convolutions, result: Result, layer: str) -> list[tuple[str, float, float, float]]:
    """A name, the whole layer's time, that of the product alone, and the error."""

    def row(name: str, build: str, variant: str = "") -> tuple[str, float, float, float]:
        measured = result.builds[build]
        error = measured.figures[" ".join(filter(None, (layer, variant, "error")))]
        product = milliseconds(measured, layer, f"{variant} product".strip())
        return name, milliseconds(measured, layer, variant), product, error

    tuned = [row(f"tuned at {budget}", budget) for budget in benchmark.budgets]
    return [row("exact", EXACT), row("cuBLAS fp32", EXACT, "cublas"), *tuned]


def print_table(benchmark: Convolutions, result: Result, with_cudnn: bool) -> None:
    print(f"\n{benchmark.title}, on {result.gpu}\n")
    print("| Layer | Variant | Whole, µs | Product, µs | `l2` error |\n|---|---|---|---|---|")
    for layer in measured_layers(result):
        for name, whole, product, error in rows(benchmark, result, layer):
            print(f"| {layer} | {name} | {1000 * whole:.1f} | {1000 * product:.1f} | {error:.5%} |")
        for name, tf32 in (("cuDNN fp32", False), ("cuDNN TF32", True)) if with_cudnn else ():
            figures = cudnn.measure(layer, benchmark.batch, tf32)
            print(
                f"| {layer} | {name} | {1000 * figures.milliseconds:.1f} | | {figures.error:.5%} |",
                flush=True,
            )
    print()
    for budget in benchmark.budgets:
        print(f"- chosen at {budget}: {result.builds[budget].choice}")
    for target in benchmark.targets(result):
        verdict = "met" if target.is_met else "MISSED"
        print(f"- {target.what}: {target.reached:.2f}x, target {target.goal}x, {verdict}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="?", type=Path, default=ROOT / "build/benchmarks/results.json")
    path = parser.parse_args().results
    results = load_results(path)
    measured = [each for each in BENCHMARKS if each.name in results]
    if not measured:
        sys.exit(f"{path} has no convolutions: run `python benchmarks/run.py convolutions` first")
    obstacle = cudnn.why_unavailable()
    print(f"cuDNN is left out: {obstacle}" if obstacle else cudnn.version())
    for benchmark in measured:
        print_table(benchmark, results[benchmark.name], obstacle is None)


if __name__ == "__main__":
    main()
