"""Times large square products beside cuBLAS, after a profile and with no tuning."""

import argparse
import shlex
from dataclasses import dataclass
from pathlib import Path

from harness.options import add_arch, add_tiny
from harness.tables import print_table
from harness.timing import read_figures
from harness.tools import in_parallel
from harness.workspace import Workspace, work_folder
from programs import PROGRAMS

TITLES = ["Type", "Budget", "Setting", "Side", "cuBLASLt", "Error", "Ours, µs", "cuBLAS, µs", "Speed-up"]


@dataclass(frozen=True)
class Variant:
    real: str
    metric: str
    budget: float


VARIANTS = [
    Variant("float", "l2", 1e-3),
    Variant("float", "each", 1e-3),
    Variant("double", "l2", 1e-3),
    Variant("double", "each", 1e-3),
    Variant("double", "l2", 1e-12),
]


def prepare(variant: Variant, folder: Path, flags: tuple[str, ...]) -> Workspace:
    """The clauses go into a copy of the source, since a pragma expands no macro."""
    original = PROGRAMS / "matrix/large.cu"
    folder = folder / str(VARIANTS.index(variant))
    folder.mkdir()
    clauses = f"metric({variant.metric}) error({variant.budget})"
    (folder / original.name).write_text(original.read_text().replace("CLAUSES", clauses))
    return Workspace(folder, original.name, (*flags, f"-I{original.parent}", f"-DREAL={variant.real}"))


def add_options(parser: argparse.ArgumentParser) -> None:
    add_arch(parser, "sm_90")
    add_tiny(parser)


def run(options: argparse.Namespace) -> list[str]:
    profiled, other = (64, 70) if options.tiny else (4096, 5000)
    flags = (f"-arch={options.arch}", "-O3", "-lcublas", *(["--approx-force"] if options.tiny else []))
    rows, failures = [], []
    with work_folder() as folder:
        workspaces = [prepare(variant, folder, flags) for variant in VARIANTS]
        # The runs take turns, since a profile times the GPU.
        command = f"flock {shlex.quote(str(folder))} {{}} {profiled}"
        in_parallel(lambda workspace: workspace.approxcc("profile", "--run", command), workspaces)
        in_parallel(lambda workspace: workspace.build("large"), workspaces)
        for variant, workspace in zip(VARIANTS, workspaces, strict=True):
            (region,) = workspace.regions()
            named = [
                variant.real,
                f"{variant.metric} {variant.budget:g}",
                region["matrix"]["setting"] or "exact",
            ]
            for side, library in [(profiled, True), (other, True), (profiled, False)]:
                variables = {} if library else {"APPROXCC_CUBLASLT": ""}
                figures = read_figures(workspace.run("large", side, "--time", **variables))
                error, ours, theirs = figures[variant.metric], figures["ours"], figures["cublas"]
                gain = f"{float(theirs) / float(ours):.2f}x"
                rows.append([*named, str(side), "yes" if library else "no", error, ours, theirs, gain])
                if not float(error) <= variant.budget:
                    failures.append(f"the error of {' '.join(named)} at {side} is {error}")
    print_table(f"Untuned, on {figures['gpu']}", TITLES, rows)
    return failures
