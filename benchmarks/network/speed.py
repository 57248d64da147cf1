"""Times generated networks on the GPU, and prints a table. Further arguments go to nvcc."""

import argparse
import itertools
import json
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "test" / "gpu"))

import toolkit  # noqa: E402
from network_cases import Case, In, Out, write_models  # noqa: E402

PROGRAMS = 16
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
        *(case(2, width, "cubic", precision, *counts) for width, precision, counts in ends),
    ]


def measure(cases: list[Case], flags: list[str], directory: Path) -> list[dict[str, Any]]:
    groups = {directory / str(index): cases[index::PROGRAMS] for index in range(min(PROGRAMS, len(cases)))}

    def build(group: Path) -> None:
        write_models(group, groups[group])
        includes = ["-I", toolkit.RUNTIME, "-I", group]
        toolkit.run([toolkit.cuda_tool("nvcc"), *flags, *includes, HERE / "speed.cu", "-o", group / "speed"])

    toolkit.in_parallel(build, groups)
    lines = [line for group in groups for line in toolkit.run([group / "speed"]).stdout.splitlines()]
    results = {result["name"]: result for result in map(json.loads, lines)}
    return [results[case.name] for case in cases]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--only", default="", help="a regular expression that the networks' names must match")
    options, flags = parser.parse_known_args()
    cases = [case for case in all_cases() if re.search(options.only, case.name)]
    with tempfile.TemporaryDirectory() as directory:
        results = measure(cases, flags or ["-arch=native"], Path(directory))
    print(f"{'network':<30} looped_ps thread_ps looped_1e9/s once_1e9/s floor_1e9/s registers")
    for r in results:
        rates = f"{1e3 / r['looped']:12.1f} {1e3 / r['once']:10.1f} {1e3 / r['floor']:11.1f}"
        print(f"{r['name']:<30} {r['looped']:9.2f} {r['per_thread']:9.0f} {rates} {r['registers']:9}")


if __name__ == "__main__":
    main()
