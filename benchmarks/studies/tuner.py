"""Checks the tuner's choices for three unlike regions, or its search against an exhaustive one."""

import argparse
import json
import time
from pathlib import Path
from typing import Any

from harness.options import add_arch, add_work, positive
from harness.tables import print_table
from harness.workspace import Workspace, work_folder
from programs import PROGRAMS

Json = dict[str, Any]


def command(options: argparse.Namespace, seed: int) -> str:
    return f"{{}} {options.count} {seed} out.f32"


def tune(folder: Path, options: argparse.Namespace, source: str, *arguments: str) -> Json:
    """Returns the tuning's record."""
    workspace = Workspace(folder, PROGRAMS / "tuning" / source, (f"-arch={options.arch}",))
    judged = ["--run", command(options, seed=1), "--output", "out.f32", "--metric", "l2"]
    return dict(json.loads(workspace.approxcc("tune", *judged, *arguments, "--json")))


def option_of(record: Json, trial: Json, region: int = 0) -> Json:
    return dict(record["regions"][region]["options"][trial["mix"][region]])


def three_regions(folder: Path, options: argparse.Namespace) -> list[str]:
    record = tune(
        folder, options, "three_regions.cu", "--error", "1%", "--validate", command(options, seed=2)
    )
    choice = record["choices"][0]
    heavy, cheap, amplified = (option_of(record, record["trials"][choice["trial"]], i) for i in range(3))
    error = choice["validation_error"] or 0.0
    rows = {
        "heavy region": heavy["label"],
        "cheap region": cheap["label"],
        "amplified region": amplified["label"],
        "error on the validation run": f"{error:.3%}",
    }
    heading = f"{record['gpu']}: {len(record['trials'])} trials, speed-up {choice['speed_up']:.2f}"
    print_table(heading, ["Figure", "Value"], rows.items())
    faults = {
        "the heavy region is exact": heavy["label"] == "exact",
        "the cheap region is approximated": cheap["label"] != "exact",
        "the amplified region is neither tightened nor exact": not amplified["error"] < 0.001,
        "the validation run has no error, or one over the budget of 1%": not 0 < error <= 0.01,
    }
    return [fault for fault, is_found in faults.items() if is_found]


def doubt_against_fixed_share(record: Json) -> str:
    """Of the trials that run about 1% of calls exactly, the least error of each kind."""
    errors: dict[bool, list[float]] = {False: [], True: []}
    for trial in record["trials"]:
        option = option_of(record, trial)
        if trial["ending"] == "measured" and 0.007 < option["exact_share"] < 0.013:
            errors[bool(option["baseline_of"])].append(float(trial["error"]))
    doubt, fixed = (min(errors[is_fixed], default=float("nan")) for is_fixed in (False, True))
    return f"{doubt:.3%} / {fixed:.3%} = {doubt / fixed:.2f}"


def newton(folder: Path, options: argparse.Namespace) -> list[str]:
    start = time.monotonic()
    searched = tune(folder, options, "newton.cu", "--error", "0.1%")
    seconds = time.monotonic() - start
    whole = tune(folder, options, "newton.cu", "--error", "0.1%", "--exhaustive")
    (folder / "exhaustive.json").write_text(json.dumps(whole))

    mix = searched["trials"][searched["choices"][0]["trial"]]["mix"]
    found = next(trial for trial in whole["trials"] if trial["mix"] == mix)
    rows = {
        "time over that of the best mix": f"{found['seconds'] / whole['choices'][0]['seconds'] - 1:.1%}",
        "trials": f"{len(searched['trials'])} of {len(whole['trials'])}",
        "one region from nothing": f"{seconds:.0f} s",
        "l2 at 1% exact, doubt / fixed share": doubt_against_fixed_share(whole),
    }
    heading = f"{whole['gpu']}: {searched['choices'][0]['settings']}, speed-up {found['speed_up']:.2f}"
    print_table(heading, ["Figure", "Value"], rows.items())
    return []


PARTS = {"regions": three_regions, "newton": newton}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--count", type=positive, default=1 << 23, help="calls in a launch")
    add_arch(parser, "sm_90")
    add_work(parser, "the store and the exhaustive record")


def run(options: argparse.Namespace) -> list[str]:
    with work_folder(options.work) as folder:
        return PARTS[options.part](folder, options)
