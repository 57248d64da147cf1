"""Times the same kernels exact and under `approxcc profile`."""

import argparse

from harness.options import add_arch, positive
from harness.workspace import Workspace, work_folder
from programs import PROGRAMS


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("launches", nargs="?", type=positive, default=10, help="of 10^8 calls (default: 10)")
    add_arch(parser)


def run(options: argparse.Namespace) -> list[str]:
    with work_folder() as folder:
        workspace = Workspace(folder, PROGRAMS / "profile/overhead.cu", ("-O3", f"-arch={options.arch}"))
        workspace.build("exact", "--approx-off")
        print("Exact:", workspace.run("exact", options.launches), "Profiled:", sep="\n", flush=True)
        print(workspace.approxcc("profile", "--run", f"{{}} {options.launches}"), end="")
    return []
