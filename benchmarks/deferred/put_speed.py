"""Times the put's deferred launches on the GPU, and prints each figure beside its target."""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

BENCHMARKS = Path(__file__).resolve().parents[1]
APPROXCC = Path(os.environ.get("APPROXCC", BENCHMARKS.parent / "build/bin/approxcc")).absolute()
SOURCE = "put/put.cu"
IN_PLACE = {"APPROXCC_SCRATCH_MB": "0"}
ALWAYS = {"APPROXCC_DEFER_FROM": "0"}
NEVER = {"APPROXCC_DEFER_FROM": str(1 << 32)}
LEAST_SPEED_UPS = {0: 200, 0.01: 50, 0.1: 8, 1: 0.9}


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    least: float | None = None
    most: float | None = None

    @property
    def is_met(self) -> bool:
        return (self.least is None or self.value >= self.least) and (
            self.most is None or self.value <= self.most
        )

    def __str__(self) -> str:
        bounds = [
            f"{word} {bound:g}" for word, bound in (("at least", self.least), ("at most", self.most)) if bound
        ]
        verdict = f"{' and '.join(bounds)}: {'met' if self.is_met else 'MISSED'}" if bounds else ""
        return f"{self.name:<52}{self.value:9.2f} {self.unit:<10}{verdict}".rstrip()


class Bench:
    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.folder, self.options = folder, options
        self.flags = ["-O3", f"-arch={options.arch}", "--approx-store=store"]
        self.gpu = ""

    def run(self, *command: object, variables: dict[str, str] | None = None) -> str:
        words = [str(word) for word in command]
        environment = os.environ | (variables or {})
        done = subprocess.run(
            words, cwd=self.folder, env=environment, stdout=subprocess.PIPE, text=True, check=False
        )
        if done.returncode != 0:
            sys.exit(f"{' '.join(words)} ended with status {done.returncode}")
        return done.stdout

    def fit(self) -> None:
        for part in ("put", "suite"):
            shutil.copytree(BENCHMARKS / part, self.folder / part, dirs_exist_ok=True)
        source = self.folder / SOURCE
        source.write_text(
            re.sub(r"error\(.*?\)", f"error({self.options.error})", source.read_text(), count=1)
        )
        if ": approximated" not in self.run(APPROXCC, "regions", SOURCE, "--", *self.flags):
            self.run(APPROXCC, "fit", SOURCE, "--", *self.flags)
        if self.options.tune:
            self.run(APPROXCC, "tune", SOURCE, "--run", "{} --outside 0.01 --launches 7", "--", *self.flags)
        print(self.run(APPROXCC, "regions", SOURCE, "--", *self.flags))

    def build(self) -> None:
        modes = {"exact": "--approx-off", "deferred": "--approx-strict"}
        with ThreadPoolExecutor() as pool:
            list(
                pool.map(lambda name: self.run(APPROXCC, SOURCE, *self.flags, modes[name], "-o", name), modes)
            )

    def time(
        self, program: str, *arguments: object, variables: dict[str, str] | None = None
    ) -> dict[str, float]:
        """The medians of what the program prints."""
        rounds = []
        for _ in range(self.options.rounds):
            lines = dict(
                line.split(": ")
                for line in self.run(f"./{program}", *arguments, variables=variables).splitlines()
            )
            self.gpu = lines.pop("gpu")
            rounds.append(lines)
        return {name: statistics.median(float(lines[name]) for lines in rounds) for name in rounds[0]}

    def large_launches(self) -> list[Figure]:
        calls = self.options.calls
        figures = []
        for share, least in LEAST_SPEED_UPS.items():
            case = f"{share:.0%} out of range"
            arguments = ("--calls", calls, "--outside", share)
            exact = self.time("exact", *arguments)["milliseconds"]
            in_place = self.time("deferred", *arguments, variables=IN_PLACE)["milliseconds"]
            deferred = self.time("deferred", *arguments)
            time = deferred["milliseconds"]
            figures += [
                Figure(f"{case}, deferred", calls / time / 1e6, "G calls/s"),
                Figure(f"{case}, deferred", exact / time, "x exact", least=least),
                Figure(f"{case}, in place", exact / in_place, "x exact"),
            ]
            if share == 0:
                figures.append(
                    Figure(
                        f"{case}, of the memory floor",
                        100 * deferred["floor milliseconds"] / time,
                        "%",
                        least=85,
                    )
                )
            if share <= 0.01:
                larger = self.time("deferred", "--calls", 8 * calls, "--outside", share)["milliseconds"]
                figures.append(
                    Figure(f"{case}, throughput with 8 times the calls", 800 * time / larger, "%", least=90)
                )
        return figures

    def small_launches(self) -> list[Figure]:
        """Launches follow each other as fast as the host makes them, so its time counts too."""
        figures = []
        for calls, way, variables in (
            (1024, "", {}),
            (1024, ", forced", ALWAYS),
            (self.options.calls >> 10, ", forced", ALWAYS),
        ):
            arguments = ("--calls", calls, "--launches", self.options.launches)
            times = [
                self.time("deferred", *arguments, variables=each)["milliseconds"]
                for each in (variables, NEVER)
            ]
            figures.append(
                Figure(
                    f"added to a launch of {calls} calls{way}", 1000 * (times[0] - times[1]), "us", most=10
                )
            )
        return figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--error", default="0.15%", help="the budget")
    parser.add_argument("--calls", type=int, default=1 << 25, help="in a large launch; at least 1024")
    parser.add_argument("--launches", type=int, default=500, help="how many small launches are timed")
    parser.add_argument(
        "--rounds", type=int, default=1, help="runs of each program, each of which times several launches"
    )
    parser.add_argument("--tune", action="store_true", help="let the tuner choose the network")
    parser.add_argument("--folder", type=Path, help="keeps the model for the next run")
    parser.add_argument("--fit-only", action="store_true", help="stop before a GPU is needed")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        bench = Bench(options.folder or Path(temporary), options)
        bench.fit()
        if options.fit_only:
            return 0
        bench.build()
        figures = bench.large_launches() + bench.small_launches()
    print(f"gpu: {bench.gpu}, {options.calls} calls", *figures, sep="\n")
    return 0 if all(figure.is_met for figure in figures) else 1


if __name__ == "__main__":
    sys.exit(main())
