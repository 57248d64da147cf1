"""Times four one-output-a-thread products as matrix regions, untuned and tuned."""

import argparse

from harness.options import add_arch, add_tiny
from harness.tables import print_table
from harness.timing import read_figures
from harness.workspace import Workspace, work_folder
from programs import PROGRAMS

BUDGET = 1e-3
TITLES = [
    "Product",
    "Batch, rows, columns, terms",
    "Setting",
    "`l2` error",
    "`each`",
    "Exact, µs",
    "Tiled, µs",
    "Speed-up",
]


def build(workspace: Workspace, program: str) -> dict[str, str]:
    """Returns each region's setting, or why it is exact."""
    workspace.build(program)
    return {each["name"]: each["matrix"]["setting"] or each["reason"] for each in workspace.regions()}


def measure(workspace: Workspace, program: str, settings: dict[str, str], sizes: list[str]) -> list[str]:
    heading, *lines = workspace.run(program, "--time", *sizes).splitlines()
    rows, failures = [], []
    for name, size, error, each, exact, tiled in map(str.split, lines):
        speed_up = float(exact) / float(tiled)
        errors = [f"{float(figure):.4%}" for figure in (error, each)]
        rows.append([name, size, settings[name], *errors, exact, tiled, f"{speed_up:.1f}x"])
        if not float(error) <= BUDGET:
            failures.append(f"the error of {name}, {program}, is over the budget of {BUDGET:.1%}")
    print_table(f"{program.capitalize()}, on {read_figures(heading)['gpu']}", TITLES, rows)
    return failures


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--untuned", action="store_true", help="leave out the tuning")
    add_arch(parser, "sm_90")
    add_tiny(parser)


def run(options: argparse.Namespace) -> list[str]:
    sizes, force = (["--small"], ["--approx-force"]) if options.tiny else ([], [])
    command = " ".join(["{}", *(sizes or ["--repeat"])])
    with work_folder() as folder:
        workspace = Workspace(
            folder, PROGRAMS / "matrix/products.cu", (f"-arch={options.arch}", "-O3", *force)
        )
        workspace.approxcc("profile", "--run", command)
        settings = {"untuned": build(workspace, "untuned")}
        if not options.untuned:
            workspace.approxcc("tune", "--run", command, "--time-limit", 240)
            settings["tuned"] = build(workspace, "tuned")
        return [each for name in settings for each in measure(workspace, name, settings[name], sizes)]
