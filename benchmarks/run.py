"""Builds a benchmark with nvcc and with approxcc, runs both on the GPU, and prints speed-up and error.

The error is measured against the fp64 reference of references.py, on inputs that no fit saw.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import joblib
import numpy as np

from references import PUT, Array, Function, error

HERE = Path(__file__).resolve().parent
APPROXCC = os.environ.get("APPROXCC", str(HERE.parent / "build/bin/approxcc"))
ROUNDS = 3


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed")
    return done.stdout


def run_program(program: Path) -> dict[str, str]:
    """Its 'name: value' lines. It leaves a sample of its inputs and outputs beside itself."""
    return dict(line.split(": ", 1) for line in output_of(program, program.with_suffix(".f32")).splitlines())


def reference(function: Function, inputs: Array) -> Array:
    parts = np.array_split(inputs.astype(np.float64), 64)
    results = joblib.Parallel(n_jobs=-1)(joblib.delayed(function.exact)(*part.T) for part in parts)
    return np.hstack(results)


def emulated(source: Path, flags: list[str], function: Function, inputs: Array, folder: Path) -> Array:
    """What `approxcc eval` makes of the inputs."""
    np.save(
        folder / "inputs.npy",
        np.rec.fromarrays(list(inputs.T), dtype=[(name, "<f4") for name in function.inputs]),
    )
    table = output_of(APPROXCC, "eval", source, "--input", folder / "inputs.npy", "--", *flags)
    return np.loadtxt(
        table.splitlines(), delimiter=",", skiprows=1, usecols=range(len(function.outputs)), ndmin=2
    ).T


def measure(function: Function, flags: list[str], folder: Path) -> bool:
    source = HERE / function.name / f"{function.name}.cu"
    builds = {"exact": ["--approx-off"], "fast math": ["--approx-off", "--use_fast_math"], "approxcc": []}
    programs = {name: folder / name.replace(" ", "_") for name in builds}
    for name, options in builds.items():
        output_of(APPROXCC, source, *flags, *options, "-o", programs[name])
    rounds = [{name: run_program(program) for name, program in programs.items()} for _ in range(ROUNDS)]
    times = {name: statistics.median(float(each[name]["milliseconds"]) for each in rounds) for name in builds}

    width = len(function.inputs)
    samples = {
        name: np.fromfile(program.with_suffix(".f32"), "<f4").reshape(-1, width + len(function.outputs))
        for name, program in programs.items()
    }
    inputs = samples["exact"][:, :width]
    truth = reference(function, inputs)
    region = json.loads(output_of(APPROXCC, "regions", source, "--json", "--", *flags))["regions"][0]

    def worst_error(outputs: Array) -> float:
        return max(error("l2", exact, found) for exact, found in zip(truth, outputs, strict=True))

    calls = int(rounds[0]["exact"]["calls"])
    print(f"{function.name} on {rounds[0]['exact']['gpu']}: {calls} calls, error over {len(inputs)} of them")
    print(f"{'build':10}{'ms':>10}{'1e9 calls/s':>13}{'speed-up':>10}{'l2 error':>11}")
    for name, time in times.items():
        figures = f"{time:10.3f}{calls / time / 1e6:13.2f}{times['exact'] / time:9.1f}x"
        print(f"{name:10}{figures}{worst_error(samples[name][:, width:].T):11.4%}")
    print(f"{'eval':43}{worst_error(emulated(source, flags, function, inputs, folder)):11.4%}")
    return bool(worst_error(samples["approxcc"][:, width:].T) <= region["budget"])


def main() -> None:
    functions = {function.name: function for function in [PUT]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=functions)
    parser.add_argument("flags", nargs=argparse.REMAINDER, help="nvcc's flags (default: -O3 -arch=native)")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.setdefault("APPROXCC_STORE", str(Path(folder) / "store"))
        if not measure(
            functions[arguments.benchmark], arguments.flags or ["-O3", "-arch=native"], Path(folder)
        ):
            sys.exit("the error is over the budget")


if __name__ == "__main__":
    main()
