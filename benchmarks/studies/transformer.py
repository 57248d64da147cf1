"""Compares the exact, tuned and forced transformers: a step's time, its kernels, and the loss.

`run.py transformer` must have tuned it. It fails if the tuned build's loss is over its budget.
"""

import argparse
import json
import shlex
import shutil
import statistics
from functools import partial
from pathlib import Path
from typing import Any

from harness.options import absolute, add_arch, add_tiny, add_work, positive
from harness.results import EXACT, fraction, network_share
from harness.tables import print_table
from harness.timing import read_figures, time_in_turns
from harness.tools import TUNED_STORES, WORK
from harness.workspace import Workspace
from programs.transformer import BUDGET, FULL, ON_CUBLAS, TINY, TRANSFORMER

TUNED, FORCED, COUNTING = "tuned", "forced", "counting"
BUILDS = (EXACT, TUNED, FORCED)
SEEDS = (1, 2, 3)
LOSS = "held-out bits per byte"
# A build, and more options for it.
VARIANTS = {
    **{build: (build, ()) for build in BUILDS},
    **{name: (EXACT, ("--attention", by)) for name, by in ON_CUBLAS.items()},
    **{f"{build}, blocks of 16": (build, ("--block", "16")) for build in BUILDS},
}


class Builds:
    """Every run gets the same `options`, since products are tiled only at sizes that were profiled."""

    def __init__(self, folder: Path, tuned_store: Path, arch: str, options: list[str]) -> None:
        self.folder, self._options = folder, options
        flags = ("-O3", f"-arch={arch}", *TRANSFORMER.flags)
        self.tuned = Workspace(folder, TRANSFORMER.sources[0], flags, tuned_store)
        self.forced = self.tuned.with_store("forced-store", "--approx-force")

    def build_all(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        self._fit_forced()
        self.tuned.build_all({EXACT: ["--approx-off"], TUNED: ["--approx-strict"]})
        self.forced.build_all({FORCED: [], COUNTING: ["--approx-control"]})

    def run(self, build: str, command: str, *options: object, **variables: object) -> str:
        return self.tuned.run(build, command, *self._options, *options, **variables)

    def _fit_forced(self) -> None:
        """Networks are fitted first, to their whole ranges, since training soon leaves what a profile saw."""
        if (store := self.folder / self.forced.store).exists():
            shutil.rmtree(store)
        self.forced.approxcc("rewrite")
        self.forced.approxcc(
            "profile", "--run", "{} " + shlex.join(["train", *self._options, "--steps", "3"])
        )
        self.forced.approxcc("rewrite")


def checkpoint_of(build: str, seed: int = SEEDS[0]) -> str:
    return f"{build}-{seed}.checkpoint"


def compare_steps(builds: Builds, steps: int) -> None:
    result = time_in_turns(
        {
            name: partial(builds.run, build, "train", "--steps", steps, "--held-out", 1, *options)
            for name, (build, options) in VARIANTS.items()
        }
    )
    rows = (
        [name, f"{each.milliseconds:.3f}", f"{result.speed_up(name):.2f}x"]
        for name, each in result.builds.items()
    )
    print_table(f"A training step on {result.gpu}", ["Variant", "ms", "Speed-up"], rows)


def compare_kernels(builds: Builds, steps: int) -> None:
    runs = {
        name: read_figures(builds.run(build, "kernels", "--steps", steps, *options))
        for name, (build, options) in VARIANTS.items()
        if "--block" not in options
    }
    rows = [
        [kernel.removesuffix(" milliseconds"), *(f"{1000 * float(run[kernel]):.0f}" for run in runs.values())]
        for kernel in runs[EXACT]
        if kernel.endswith(" milliseconds")
    ]
    print_table("Microseconds of a step, each launch with an event after it", ["Kernel", *runs], rows)


def compare_losses(builds: Builds, steps: int, held_out: int) -> dict[str, float]:
    """How much higher each build's loss is than the exact one's. Each evaluates the model that it trained."""

    def loss(build: str, seed: int) -> float:
        options = [
            "--steps",
            steps,
            "--seed",
            seed,
            "--held-out",
            held_out,
            "--save",
            checkpoint_of(build, seed),
        ]
        return float(read_figures(builds.run(build, "train", *options))[LOSS])

    losses = {build: [loss(build, seed) for seed in SEEDS] for build in BUILDS}
    increases = {
        build: statistics.mean(each) / statistics.mean(losses[EXACT]) - 1 for build, each in losses.items()
    }
    rows = [
        [build, *(f"{value:.4f}" for value in each), f"{increases[build]:+.2%}"]
        for build, each in losses.items()
    ]
    titles = ["Build", *(f"Seed {seed}" for seed in SEEDS), "Mean, over exact"]
    print_table(f"Held-out bits per byte after {steps} steps", titles, rows)
    return increases


def network_shares(builds: Builds, steps: int) -> dict[str, float]:
    """Of each region's calls, in one more step of a model that the forced build trained."""
    counts = builds.folder / "counts.json"
    counts.unlink(missing_ok=True)
    resumed = ["--load", checkpoint_of(FORCED), "--steps", steps + 1]
    builds.run(COUNTING, "train", *resumed, "--held-out", 1, APPROXCC_STATS=counts)
    regions = json.loads(counts.read_text())["regions"]
    return {region["name"]: network_share([region["calls"]]) or 0 for region in regions}


def describe_regions(builds: Builds, steps: int) -> None:
    def setting(region: Any) -> str:
        if region["state"] != "approximated":
            return f"{region['state']}: {region['reason']}"
        return str(region["matrix"]["setting"] if "matrix" in region else region["model"]["network"])

    shares = {name: f"{share:.1%}" for name, share in network_shares(builds, steps).items()}
    forced = builds.forced.regions()
    rows = [
        [tuned["name"], setting(tuned), setting(each), shares.get(each["name"], "")]
        for tuned, each in zip(builds.tuned.regions(), forced, strict=True)
    ]
    approximated = sum(region["state"] == "approximated" for region in forced)
    heading = f"Regions: the forced build approximates {approximated} of {len(forced)}"
    print_table(heading, ["Region", "Tuned", "Forced", "Forced calls on the network"], rows)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--text", type=absolute, help="instead of the program's default text")
    parser.add_argument("--steps", type=positive, default=2000, help="of each training (default: 2000)")
    parser.add_argument(
        "--store", type=absolute, default=TUNED_STORES / TRANSFORMER.name, help="the tuned one"
    )
    add_arch(parser)
    add_tiny(parser)
    add_work(parser, "the builds and their checkpoints", WORK / "transformer-builds")


def run(options: argparse.Namespace) -> list[str]:
    if not options.store.is_dir():
        return [f"{options.store} is missing: run `python benchmarks/run.py transformer` first"]
    tiny, text = options.tiny, ["--text", str(options.text)] if options.text else []
    builds = Builds(options.work, options.store, options.arch, [*(TINY if tiny else FULL).options(), *text])
    builds.build_all()

    compare_steps(builds, steps=1 if tiny else 60)
    compare_kernels(builds, steps=1 if tiny else 5)
    increases = compare_losses(builds, options.steps, held_out=1 if tiny else 100)
    describe_regions(builds, options.steps)
    sampling = ["--load", checkpoint_of(TUNED), "--prompt", "def ", "--length", 4 if tiny else 300]
    print(f"\nFrom a model that the tuned build trained:\n\n{builds.run(EXACT, 'sample', *sampling)}")
    is_within = increases[TUNED] <= fraction(BUDGET)
    return [] if is_within else [f"the tuned build's loss is over its budget of {BUDGET}"]
