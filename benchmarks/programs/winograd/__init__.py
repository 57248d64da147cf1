"""The convolutions, for the runner. docs/internals/targets.md describes them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness.benchmark import Benchmark, Errors, Run
from harness.results import EXACT, Figure, Measurement, Result

LAYERS_3X3 = ("3x3-128-128-relu", "3x3-256-256-relu")
LAYERS_1X1 = ("1x1-512-128-relu", "1x1-128-512", "1x1-1024-256-relu", "1x1-256-1024")
TINY_LAYERS: dict[tuple[str, ...], tuple[str, ...]] = {
    LAYERS_3X3: ("3x3-24-20-relu",),
    LAYERS_1X1: ("1x1-40-24-relu", "1x1-24-40"),
}


def milliseconds(build: Measurement, layer: str, variant: str = "") -> float:
    """`variant` is "", "cublas" or "cublas-tf32", and may end in "product"."""
    return build.figures[" ".join(filter(None, (layer, variant, "milliseconds")))]


def measured_layers(result: Result) -> list[str]:
    suffix = " cublas error"
    return [name.removesuffix(suffix) for name in result.builds[EXACT].figures if name.endswith(suffix)]


@dataclass(frozen=True, kw_only=True)
class Convolutions(Benchmark):
    sources: tuple[Path, ...] = (Path(__file__).resolve().with_name("winograd.cu"),)
    flags: tuple[str, ...] = ("-lcublas",)
    group: str = "convolutions"
    layers: tuple[str, ...]
    batch: int
    # The budgets at which each layer's speed-up is reported.
    over_exact: tuple[str, ...] = ()
    over_cublas: tuple[str, ...] = ()

    def arguments(self, run: Run) -> list[str]:
        # The runner holds errors to their budgets, so the program's own tolerance is wide.
        command = ["run", "--seed", "1"] if run.tuning else ["measure", "--seed", "2", "--tolerance", "0.1"]
        if run.tiny:
            size = ["--batch", str(min(self.batch, 2)), "--side", "6", "--calls", "1", "--replays", "1"]
        else:
            size = ["--batch", str(self.batch)]
        layers = TINY_LAYERS[self.layers] if run.tiny else self.layers
        return [*command, "--layers", ",".join(layers), *size, "--output", str(run.output)]

    def errors(self, runs: dict[str, Run]) -> dict[str, Errors]:
        """The worst layer's, as the program found it against its direct convolution in fp64."""
        return {build: Errors(*np.load(run.output).max(axis=0).tolist()) for build, run in runs.items()}

    def figures(self, result: Result) -> list[Figure]:
        """cuBLAS is timed in the exact build, whose transforms are exact."""
        baselines = (("exact", "", self.over_exact), ("cuBLAS in fp32", "cublas", self.over_cublas))
        return [
            Figure(
                f"{layer} at {budget}, over {name}",
                milliseconds(result.builds[EXACT], layer, variant)
                / milliseconds(result.builds[budget], layer),
            )
            for name, variant, budgets in baselines
            for budget in budgets
            for layer in measured_layers(result)
        ]


BENCHMARKS = (
    Convolutions(
        name="winograd",
        title="Winograd 3x3 convolutions, batch 64",
        layers=LAYERS_3X3,
        batch=64,
        budgets=("0.5%", "0.001%"),
        over_exact=("0.5%",),
        over_cublas=("0.5%", "0.001%"),
    ),
    Convolutions(
        name="winograd_halves",
        title="Winograd 3x3 convolutions with points in fp16, batch 64",
        flags=("-lcublas", "-DHALVES"),
        layers=LAYERS_3X3,
        batch=64,
        budgets=("0.5%",),
        exact_tolerance=0.005,
    ),
    Convolutions(
        name="winograd_one",
        title="Winograd 3x3 convolutions, batch 1",
        layers=LAYERS_3X3,
        batch=1,
        budgets=("0.5%",),
    ),
    Convolutions(
        name="pointwise",
        title="1x1 convolutions, batch 64",
        layers=LAYERS_1X1,
        batch=64,
        budgets=("0.1%",),
        over_cublas=("0.1%",),
    ),
)
