"""Compares the exact, tuned and forced transformers: time a step, time per kernel, and loss after training.

`run.py transformer` must have tuned it. The status is 1 if a build's loss is over its limit.
"""

import argparse
import json
import statistics
import sys
from pathlib import Path
from typing import Any

from runner.bench import ROOT
from runner.results import Target

from . import FULL, ON_CUBLAS, SPEED_UP, TINY, TRANSFORMER
from .builds import COUNTING, EXACT, FORCED, TUNED, Builds

SEEDS = (1, 2, 3)
LOSS_LIMITS = {TUNED: 0.01, FORCED: 0.02}
LOSS = "held-out bits per byte"
# A build, and more options for it.
VARIANTS = {
    **{build: (build, ()) for build in (EXACT, TUNED, FORCED)},
    **{name: (EXACT, ("--attention", by)) for name, by in ON_CUBLAS.items()},
    **{f"{build}, blocks of 16": (build, ("--block", "16")) for build in (EXACT, TUNED, FORCED)},
}


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    lines = [header, ["---"] * len(header), *rows]
    print(f"\n{title}\n", *("| " + " | ".join(line) + " |" for line in lines), sep="\n", flush=True)


def compare_steps(builds: Builds, steps: int) -> Target:
    runs = {
        name: builds.figures(build, "train", "--steps", str(steps), "--held-out", "1", *options)
        for name, (build, options) in VARIANTS.items()
    }
    times = {name: float(figures["milliseconds"]) for name, figures in runs.items()}
    rows = [[name, f"{time:.3f}", f"{times[EXACT] / time:.2f}x"] for name, time in times.items()]
    print_table(f"A training step on {runs[EXACT]['gpu']}", ["Variant", "ms", "Speed-up"], rows)
    return Target("a tuned step, over exact", times[EXACT] / times[TUNED], SPEED_UP)


def compare_kernels(builds: Builds, steps: int) -> None:
    runs = {
        name: builds.figures(build, "kernels", "--steps", str(steps), *options)
        for name, (build, options) in VARIANTS.items()
        if "--block" not in options
    }
    rows = [
        [kernel.removesuffix(" milliseconds"), *(f"{1000 * float(run[kernel]):.0f}" for run in runs.values())]
        for kernel in runs[EXACT]
        if kernel.endswith(" milliseconds")
    ]
    print_table("Microseconds of a step, each launch with an event after it", ["Kernel", *runs], rows)


def compare_losses(builds: Builds, steps: int, held_out: int) -> list[Target]:
    """Each build evaluates the model that it trained."""

    def loss(build: str, seed: int) -> float:
        saved = builds.folder / f"{build}-{seed}.checkpoint"
        options = ["--steps", str(steps), "--seed", str(seed), "--held-out", str(held_out)]
        return float(builds.figures(build, "train", *options, "--save", saved)[LOSS])

    losses = {build: [loss(build, seed) for seed in SEEDS] for build in (EXACT, TUNED, FORCED)}
    increases = {
        build: statistics.mean(each) / statistics.mean(losses[EXACT]) - 1 for build, each in losses.items()
    }
    rows = [
        [build, *(f"{value:.4f}" for value in each), f"{increases[build]:+.2%}"]
        for build, each in losses.items()
    ]
    header = ["Build", *(f"Seed {seed}" for seed in SEEDS), "Mean, over exact"]
    print_table(f"Held-out bits per byte after {steps} steps", header, rows)
    return [
        Target(f"the {build} build's loss, over exact", increases[build], limit, "%", at_most=True)
        for build, limit in LOSS_LIMITS.items()
    ]


def network_shares(builds: Builds, steps: int) -> dict[str, float]:
    """Of each region's calls, in one more step of a model that the forced build trained."""
    counts = builds.folder / "counts.json"
    counts.unlink(missing_ok=True)
    resumed = ["--load", str(builds.folder / f"{FORCED}-{SEEDS[0]}.checkpoint"), "--steps", str(steps + 1)]
    builds.output(COUNTING, "train", *resumed, "--held-out", "1", prefix=("env", f"APPROXCC_STATS={counts}"))
    calls = {region["name"]: region["calls"] for region in json.loads(counts.read_text())["regions"]}
    return {
        name: each["network"] / max(sum(each.values()) - each["audited"], 1) for name, each in calls.items()
    }


def describe_regions(builds: Builds, steps: int) -> Target:
    def setting(region: Any) -> str:
        if region["state"] != "approximated":
            return f"{region['state']}: {region['reason']}"
        return str(region["matrix"]["setting"] if "matrix" in region else region["model"]["network"])

    shares, forced = network_shares(builds, steps), builds.regions(FORCED)
    rows = [
        [
            tuned["name"],
            setting(tuned),
            setting(each),
            f"{shares[each['name']]:.1%}" if each["name"] in shares else "",
        ]
        for tuned, each in zip(builds.regions(TUNED), forced, strict=True)
    ]
    print_table("Regions", ["Region", "Tuned", "Forced", "Forced calls on the network"], rows)
    approximated = sum(region["state"] == "approximated" for region in forced)
    return Target("regions that the forced build approximates", approximated, len(forced), "")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--text", type=Path, help="instead of the program's default text")
    parser.add_argument("--steps", type=int, default=2000, help="of each training (default: 2000)")
    parser.add_argument("--store", type=Path, default=ROOT / "benchmarks/tuned" / TRANSFORMER.name)
    parser.add_argument("--work", type=Path, default=ROOT / "build/benchmarks/transformer-builds")
    parser.add_argument("--arch", default="native", help="as nvcc's -arch (default: native)")
    parser.add_argument("--tiny", action="store_true", help="try it out on a tiny model")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    if not arguments.store.is_dir():
        sys.exit(f"{arguments.store} is missing: run `python benchmarks/run.py transformer` first")
    size, tiny = (TINY, True) if arguments.tiny else (FULL, False)
    text = ["--text", str(arguments.text)] if arguments.text else []
    builds = Builds(arguments.work.resolve(), arguments.store, arguments.arch, [*size.options(), *text])
    builds.build_all()

    speed = compare_steps(builds, steps=1 if tiny else 60)
    compare_kernels(builds, steps=1 if tiny else 5)
    quality = compare_losses(builds, arguments.steps, held_out=1 if tiny else 100)
    quality.append(describe_regions(builds, arguments.steps))
    model = builds.folder / f"{TUNED}-{SEEDS[0]}.checkpoint"
    sample = builds.output(
        EXACT, "sample", "--load", model, "--prompt", "def ", "--length", "4" if tiny else "300"
    )
    print(f"\nFrom a model that the tuned build trained:\n\n{sample}")
    for target in (speed, *quality):
        form = {"%": "{:+.2%}", "x": "{:.2f}x", "": "{:.0f}"}[target.unit]
        verdict = "met" if target.is_met else "MISSED"
        print(f"{target.what}: {form.format(target.reached)}, target {form.format(target.goal)}, {verdict}")
    sys.exit(not all(target.is_met for target in quality))


if __name__ == "__main__":
    main()
