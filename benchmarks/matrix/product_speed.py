"""Profiles, builds and times four one-output-a-thread products, untuned and tuned. It needs a GPU."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = HERE / "products.cu"
APPROXCC = os.environ.get("APPROXCC", str(HERE.parents[1] / "build" / "bin" / "approxcc"))
BUDGET = 1e-3
TARGETS = {"gemm": 8.0}


def run(*command: object) -> str:
    return subprocess.run(
        [str(word) for word in command], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def build(flags: list[str], program: Path) -> dict[str, str]:
    """Returns each region's setting, or why it is exact."""
    run(APPROXCC, SOURCE, *flags, "-o", program)
    regions = json.loads(run(APPROXCC, "regions", SOURCE, "--json", "--", *flags))["regions"]
    return {region["name"]: region["matrix"]["setting"] or region["reason"] for region in regions}


def measure(program: Path, settings: dict[str, str], options: list[str]) -> bool:
    """Returns whether every error is within the budget."""
    gpu, *lines = run(program, "--time", *options).splitlines()
    print(f"\n{program.name.capitalize()}, on {gpu.removeprefix('gpu: ')}\n")
    print(
        "| Product | Batch, rows, columns, terms | Setting | `l2` error | Exact, µs | Tiled, µs | Speed-up |"
    )
    print("|---|---|---|---|---|---|---|")
    errors = []
    for name, size, error, exact, tiled in map(str.split, lines):
        speed_up = float(exact) / float(tiled)
        cells = [name, size, settings[name], f"{float(error):.4%}", exact, tiled, f"{speed_up:.1f}x"]
        if name in TARGETS:
            cells[-1] += f", target {TARGETS[name]:g}x: {'met' if speed_up >= TARGETS[name] else 'MISSED'}"
        print(f"| {' | '.join(cells)} |", flush=True)
        errors.append(float(error))
    return all(error <= BUDGET for error in errors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--untuned", action="store_true", help="leave out the tuning")
    parser.add_argument("--small", action="store_true", help="tiny sizes, for the simulator")
    arguments = parser.parse_args()
    options = ["--small"] if arguments.small else []
    with tempfile.TemporaryDirectory() as folder:
        flags = [f"-arch={arguments.arch}", "-O3", f"--approx-store={folder}/store"]
        flags += ["--approx-force"] if arguments.small else []
        command = " ".join(["{}", *(options or ["--repeat"])])
        run(APPROXCC, "profile", SOURCE, "--run", command, "--", *flags)
        settings = {"untuned": build(flags, Path(folder, "untuned"))}
        if not arguments.untuned:
            run(APPROXCC, "tune", SOURCE, "--run", command, "--time-limit", 240, "--", *flags)
            settings["tuned"] = build(flags, Path(folder, "tuned"))
        verdicts = [measure(Path(folder, name), each, options) for name, each in settings.items()]
    if not all(verdicts):
        sys.exit(f"an error is over the budget of {BUDGET:.1%}")


if __name__ == "__main__":
    main()
