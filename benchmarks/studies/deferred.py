"""Times the put's deferred launches, large and small, with some calls out of range."""

import argparse
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness.options import add_arch, add_work, positive
from harness.results import EXACT, Figure
from harness.tables import print_table
from harness.timing import time_in_turns
from harness.workspace import Workspace, work_folder
from programs.suite import PUT_SOURCE

DEFERRED, IN_PLACE, LARGER = "deferred", "in place", "8 times the calls"


def fitted_put(folder: Path, options: argparse.Namespace) -> Workspace:
    """A copy with the chosen budget."""
    text = re.sub(r"error\(.*?\)", f"error({options.error})", PUT_SOURCE.read_text(), count=1)
    (folder / PUT_SOURCE.name).write_text(text)
    workspace = Workspace(folder, PUT_SOURCE.name, ("-O3", f"-arch={options.arch}", f"-I{PUT_SOURCE.parent}"))
    if workspace.regions()[0]["state"] != "approximated":
        workspace.approxcc("fit")
    if options.tune:
        workspace.approxcc("tune", "--run", "{} --outside 0.01 --launches 7")
    print(workspace.approxcc("regions"), end="")
    return workspace


def large_launch(workspace: Workspace, calls: int, outside: float, rounds: int) -> tuple[str, list[Figure]]:
    """The GPU's name, and the figures with that share of the calls out of range."""

    def price(program: str, count: int = calls, **variables: object) -> str:
        return workspace.run(program, "--calls", count, "--outside", outside, **variables)

    runs = {
        EXACT: partial(price, EXACT),
        IN_PLACE: partial(price, DEFERRED, APPROXCC_SCRATCH_MB=0),
        DEFERRED: partial(price, DEFERRED),
    }
    if outside <= 0.01:
        runs[LARGER] = partial(price, DEFERRED, 8 * calls)
    result, case = time_in_turns(runs, rounds), f"{outside:.0%} out of range"
    deferred = result.builds[DEFERRED]
    figures = [
        Figure(f"{case}, deferred", calls / deferred.milliseconds / 1e6, " G calls/s"),
        *(Figure(f"{case}, {way}, over exact", result.speed_up(way)) for way in (DEFERRED, IN_PLACE)),
    ]
    if outside == 0:
        figures.append(Figure(f"{case}, of the memory floor", deferred.floor_share, "%"))
    if LARGER in runs:
        figures.append(
            Figure(f"{case}, throughput with {LARGER}", 8 * result.speed_up(LARGER, DEFERRED), "%")
        )
    return result.gpu, figures


def small_launches(workspace: Workspace, options: argparse.Namespace) -> Iterator[Figure]:
    """Launches follow each other as fast as the host makes them, so its time counts too."""
    for calls, is_forced in ((1024, False), (1024, True), (options.calls >> 10, True)):
        price = partial(workspace.run, DEFERRED, "--calls", calls, "--launches", options.launches)
        runs = {
            DEFERRED: partial(price, APPROXCC_DEFER_FROM=0) if is_forced else price,
            IN_PLACE: partial(price, APPROXCC_DEFER_FROM=1 << 32),
        }
        times = time_in_turns(runs, options.rounds).builds
        added = 1000 * (times[DEFERRED].milliseconds - times[IN_PLACE].milliseconds)
        yield Figure(f"added to a launch of {calls} calls{', forced' * is_forced}", added, " µs")


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--error", default="0.15%", help="the budget")
    parser.add_argument("--calls", type=positive, default=1 << 25, help="in a large launch; at least 1024")
    parser.add_argument("--launches", type=positive, default=500, help="how many small launches are timed")
    parser.add_argument(
        "--rounds",
        type=positive,
        default=1,
        help="runs of each program, each of which times several launches",
    )
    parser.add_argument("--tune", action="store_true", help="let the tuner choose the network")
    parser.add_argument("--fit-only", action="store_true", help="stop before a GPU is needed")
    add_arch(parser, "sm_90")
    add_work(parser, "the model for the next run")


def run(options: argparse.Namespace) -> list[str]:
    with work_folder(options.work) as folder:
        workspace = fitted_put(folder, options)
        if options.fit_only:
            return []
        workspace.build_all({EXACT: ["--approx-off"], DEFERRED: ["--approx-strict"]})
        figures = []
        for outside in (0, 0.01, 0.1, 1):
            gpu, found = large_launch(workspace, options.calls, outside, options.rounds)
            figures += found
        figures += small_launches(workspace, options)
    print_table(f"{options.calls} calls on {gpu}", ["Figure", "Value"], (each.cells() for each in figures))
    return []
