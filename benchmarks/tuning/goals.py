"""Tunes two programs on the GPU, and prints the tuner's figures beside their targets.

Usage: goals.py {regions,newton} [--count N] [--arch sm_90] [--folder DIR]
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
APPROXCC = Path(os.environ.get("APPROXCC", HERE.parents[1] / "build/bin/approxcc")).absolute()

Json = dict[str, Any]


@dataclass(frozen=True)
class Workspace:
    folder: Path
    count: int
    arch: str

    def tune(self, source: str, *arguments: str) -> Json:
        for name in (source, "driver.h"):
            shutil.copy(HERE / name, self.folder)
        command = [
            str(APPROXCC),
            "tune",
            source,
            "--run",
            self.run(seed=1),
            "--output",
            "out.f32",
            *arguments,
        ]
        command += ["--json", "--", f"-arch={self.arch}", "--approx-store=store"]
        record: Json = json.loads(subprocess.check_output(command, cwd=self.folder))
        return record

    def run(self, seed: int) -> str:
        return f"{{}} {self.count} {seed} out.f32"


def show(name: str, figure: str, target: str, is_met: bool) -> bool:
    print(f"{name:<44} {figure:<28} target: {target:<22} {'met' if is_met else 'MISSED'}")
    return is_met


def option_of(record: Json, trial: Json, region: int = 0) -> Json:
    option: Json = record["regions"][region]["options"][trial["mix"][region]]
    return option


def three_regions(workspace: Workspace) -> list[bool]:
    record = workspace.tune("three_regions.cu", "--error", "1%", "--validate", workspace.run(seed=2))
    choice = record["choices"][0]
    heavy, cheap, amplified = (option_of(record, record["trials"][choice["trial"]], i) for i in range(3))
    error = choice["validation_error"] or 0.0
    print(f"{record['gpu']}: {len(record['trials'])} trials, speed-up {choice['speed_up']:.2f}")
    return [
        show("heavy region", heavy["label"], "approximated", heavy["label"] != "exact"),
        show("cheap region", cheap["label"], "exact", cheap["label"] == "exact"),
        show("amplified region", amplified["label"], "tightened or exact", amplified["error"] < 0.001),
        show("error on the validation run", f"{error:.3%}", "1%", 0 < error <= 0.01),
    ]


def doubt_against_fixed_share(record: Json) -> bool:
    """Of the trials that run about 1% of calls exactly, the least error of each kind."""
    errors: dict[bool, list[float]] = {False: [], True: []}
    for trial in record["trials"]:
        option = option_of(record, trial)
        if trial["ending"] == "measured" and 0.007 < option["exact_share"] < 0.013:
            errors[bool(option["baseline_of"])].append(float(trial["error"]))
    doubt, fixed = (min(errors[is_fixed], default=float("nan")) for is_fixed in (False, True))
    figure = f"{doubt:.3%} / {fixed:.3%} = {doubt / fixed:.2f}"
    return show("l2 at 1% exact, doubt / fixed share", figure, "0.2", doubt / fixed <= 0.2)


def newton(workspace: Workspace) -> list[bool]:
    start = time.monotonic()
    searched = workspace.tune("newton.cu", "--error", "0.1%")
    seconds = time.monotonic() - start
    whole = workspace.tune("newton.cu", "--error", "0.1%", "--exhaustive")
    (workspace.folder / "exhaustive.json").write_text(json.dumps(whole))

    mix = searched["trials"][searched["choices"][0]["trial"]]["mix"]
    found = next(trial for trial in whole["trials"] if trial["mix"] == mix)
    loss = found["seconds"] / whole["choices"][0]["seconds"] - 1
    used, possible = len(searched["trials"]), len(whole["trials"])
    print(f"{whole['gpu']}: {searched['choices'][0]['settings']}, speed-up {found['speed_up']:.2f}")
    return [
        show("time over that of the best mix", f"{loss:.1%}", "5%", loss <= 0.05),
        show("trials", f"{used} of {possible}", "a quarter", 4 * used <= possible),
        show("one region from nothing", f"{seconds:.0f} s", "180 s", seconds < 180),
        doubt_against_fixed_share(whole),
    ]


def main() -> int:
    parts = {"regions": three_regions, "newton": newton}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--count", type=int, default=1 << 23, help="calls in a launch")
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--folder", type=Path, help="keeps the store and the exhaustive record there")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.folder or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        return 0 if all(parts[arguments.part](Workspace(folder, arguments.count, arguments.arch))) else 1


if __name__ == "__main__":
    sys.exit(main())
