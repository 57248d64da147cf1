"""Times generated networks with random weights. It needs network_driver beside approxcc."""

import argparse
import itertools
import json
import re
from pathlib import Path
from typing import Any

from harness import tools
from harness.tables import print_table
from harness.workspace import work_folder
from programs import PROGRAMS
from programs.network.cases import Case, In, Out, write_models

BUILDS = 16  # The networks are shared out among these, which compile side by side.
PRECISIONS = ("half", "mixed", "split")
WIDTHS = (16, 32, 64)


def all_cases() -> list[Case]:
    def case(
        depth: int, width: int, activation: str, precision: str, features: int = 4, outputs: int = 1
    ) -> Case:
        name = f"{activation}_{precision}_{depth}x{width}_in{features}_out{outputs}"
        return Case(name, depth, width, activation, precision, (In(),) * features, (Out(),) * outputs)

    shapes = itertools.product((1, 2, 3, 4), WIDTHS, ("relu", "tanh", "cubic"), PRECISIONS)
    ends = itertools.product(WIDTHS, PRECISIONS, ((12, 1), (28, 1), (4, 4), (4, 16)))
    return [
        *(case(0, 0, "relu", precision, features) for precision in ("half", "split") for features in (4, 28)),
        *(case(*shape) for shape in shapes),
        *(case(depth, 16, "square", "half") for depth in (1, 2, 3)),
        *(case(2, width, "cubic", precision, *counts) for width, precision, counts in ends),
    ]


def measure(cases: list[Case], flags: list[str], directory: Path) -> list[dict[str, Any]]:
    groups = {directory / str(index): cases[index::BUILDS] for index in range(min(BUILDS, len(cases)))}

    def build(group: Path) -> None:
        write_models(group, groups[group])
        includes = ["-I", tools.RUNTIME, "-I", group]
        tools.run([tools.nvcc(), *flags, *includes, PROGRAMS / "network/speed.cu", "-o", group / "speed"])

    tools.in_parallel(build, groups)
    lines = [line for group in groups for line in tools.run([group / "speed"]).stdout.splitlines()]
    results = {result["name"]: result for result in map(json.loads, lines)}
    return [results[case.name] for case in cases]


def row(result: dict[str, Any]) -> list[object]:
    times = [f"{result['looped']:.2f}", f"{result['per_thread']:.0f}"]
    rates = [f"{1e3 / result[way]:.1f}" for way in ("looped", "once", "floor")]
    return [result["name"], *times, *rates, result["registers"]]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", default="", help="a regular expression that the networks' names must match")
    parser.add_argument("flags", nargs="*", default=["-arch=native"], help="nvcc's, after --")


def run(options: argparse.Namespace) -> list[str]:
    cases = [case for case in all_cases() if re.search(options.only, case.name)]
    with work_folder() as folder:
        results = measure(cases, options.flags, folder)
    titles = ["Network", "Looped, ps", "Per thread, ps", "Looped", "Once", "Floor", "Registers"]
    print_table("Times are for one call, and rates in 10^9 calls a second", titles, map(row, results))
    return []
