"""Holds run-time control to its targets on the put, and prints each figure beside its target."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).resolve().parent
SOURCE = HERE / "watched.cu"
APPROXCC = Path(os.environ.get("APPROXCC", HERE.parents[1] / "build/bin/approxcc")).absolute()
SHIFT = 0.1
HIGHEST_SPOT = np.float32(1.3)


@dataclass(frozen=True)
class Size:
    calls: int = 1 << 23
    audit: float = 0.001
    timed_calls: int = 1 << 25
    timed_launches: int = 51
    rounds: int = 3
    swapped_calls: int = 1 << 20
    swaps: int = 1000


TINY = Size(calls=2048, audit=0.5, timed_calls=256, timed_launches=1, rounds=1, swapped_calls=256, swaps=20)


class Bench:
    def __init__(self, folder: Path, arch: str, size: Size) -> None:
        self.folder, self.arch, self.size = folder, arch, size
        self.misses = 0

    def run(self, *command: object, **variables: object) -> str:
        named = {f"APPROXCC_{name}": str(value) for name, value in variables.items()}
        words = [str(word) for word in command]
        done = subprocess.run(
            words, cwd=self.folder, env=os.environ | named, capture_output=True, text=True, check=False
        )
        if done.returncode:
            sys.exit(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def tool(self, store: str, command: str, *arguments: str) -> str:
        return self.run(APPROXCC, command, SOURCE, *arguments, "--", self.arch, STORE=store).strip()

    def build(self, store: str, program: str, *flags: str) -> None:
        self.run(APPROXCC, SOURCE, self.arch, "--approx-strict", *flags, "-o", program, STORE=store)

    def copy_store(self, name: str) -> None:
        shutil.copytree(self.folder / "store", self.folder / name, dirs_exist_ok=True)

    def price(self, program: str, first: int, count: int, shift: float, **variables: object) -> NDArray[Any]:
        self.run(f"./{program}", "price", first, count, shift, "prices.npy", **variables)
        return np.asarray(np.load(self.folder / "prices.npy").T)

    def merged(self, *files: str) -> Any:
        """Not by `run`: a region over its budget gives status 1."""
        command = [str(APPROXCC), "report", "--json", "--stats", *files]
        done = subprocess.run(command, cwd=self.folder, stdout=subprocess.PIPE, check=False)
        return json.loads(done.stdout)["regions"][0]

    def show(self, what: str, figure: str, target: str, is_met: bool) -> None:
        self.misses += not is_met
        print(f"{'ok  ' if is_met else 'MISS'} {what}: {figure} (target: {target})", flush=True)

    def prepare(self) -> None:
        if not (self.folder / "store").exists():
            print(self.tool("store", "fit"))
        with ThreadPoolExecutor() as pool:
            builds = [("plain",), ("watched", "--approx-control")]
            list(pool.map(lambda build: self.build("store", *build), builds))

    def shift(self) -> None:
        calls = self.size.calls
        spots, _ = self.price("watched", 0, calls, SHIFT, AUDIT=self.size.audit, STATS="shifted.json")
        region, expected = self.merged("shifted.json"), int(np.count_nonzero(spots > HIGHEST_SPOT))
        left = {each["name"]: each["below"] + each["above"] + each["other"] for each in region["inputs"]}
        left = {name: count for name, count in left.items() if count}
        is_right = left == {"spot": expected} and region["calls"]["outside"] == expected
        self.show("inputs that left their range", str(left), f"spot, {expected} by the host", is_right)

        self.copy_store("refit")
        print(self.tool("refit", "fit", "--stats", "shifted.json"))
        self.build("refit", "refitted", "--approx-control")
        self.price("refitted", calls, calls, SHIFT, AUDIT=self.size.audit, STATS="refitted.json")
        region = self.merged("refitted.json")
        after, (output,) = calls - region["calls"]["network"], region["outputs"]
        self.show("fallbacks on fresh calls", f"{expected} -> {after}", "a tenth", 10 * after <= expected)
        is_met = output["error"] <= output["budget"]
        self.show(
            "audited error after the refit", f"{output['error']:.3%}", f"{output['budget']:.3%}", is_met
        )

    def audit(self) -> None:
        calls, share = self.size.calls, self.size.audit
        exact, found = (self.price("watched", 0, calls, 0, MIX=mix)[1] for mix in (0, 1))
        true = float(np.linalg.norm(found - exact) / np.linalg.norm(exact))
        self.price("watched", 0, calls, 0, AUDIT=share, STATS="whole.json")
        whole = self.merged("whole.json")
        error = whole["outputs"][0]["error"]
        figure = f"{error:.4%} on {whole['calls']['audited']} calls, truly {true:.4%}"
        self.show("audited error", figure, "within 10%", abs(error / true - 1) <= 0.1)

        for part in range(4):
            self.price("watched", part * calls // 4, calls // 4, 0, AUDIT=share, STATS=f"part{part}.json")
        parts = self.merged(*(f"part{part}.json" for part in (2, 0, 3, 1)))
        one, four = whole["outputs"][0], parts["outputs"][0]
        gap = max(abs(four[name] / value - 1) for name, value in one.items() if isinstance(value, float))
        is_same = all(parts[name] == whole[name] for name in ("calls", "audited_calls"))
        is_same &= one["histogram"] == four["histogram"]
        figure = f"{'the same' if is_same else 'other'} counts and calls, sums within {gap:.1e}"
        self.show("four processes against one", figure, "equal to rounding", is_same and gap < 1e-12)

    def swap(self) -> None:
        """The second model is the first with other last digits, so it needs no fit."""
        self.copy_store("other")
        (path,) = (self.folder / "other").glob("*.json")
        contents = json.loads(path.read_text())
        for variant in contents["variants"]:
            model = variant["candidates"][variant["choice"]]
            model["outputs"][0]["center"] += 1e-4
            model["layers"][0]["biases"] = [bias * 1.002 for bias in model["layers"][0]["biases"]]
        path.write_text(json.dumps(contents))
        for store in ("store", "other"):
            self.tool(store, "export", "-o", f"{store}.model")
        swaps = self.size.swaps
        counts = self.run("./watched", "swap", self.size.swapped_calls, swaps, "store.model", "other.model")
        first, second, neither = map(int, counts.split())
        figure = f"{first} launches match one model, {second} the other, {neither} neither"
        self.show(f"{swaps} swaps under 4 threads", figure, "none neither", neither == 0 < min(first, second))

    def speed(self) -> None:
        """The targets are for the first size. The second has enough audited calls to fill the GPU."""
        self.speed_of(self.size.timed_calls, self.size.timed_launches, has_targets=True)
        self.speed_of(8 * self.size.timed_calls, self.size.timed_launches // 8 + 1, has_targets=False)

    def speed_of(self, calls: int, launches: int, *, has_targets: bool) -> None:
        cases: dict[str, tuple[str, dict[str, object], float]] = {
            "without control": ("./plain", {}, 0),
            "idle": ("./watched", {}, 0.9),
            "counting": ("./watched", {"STATS": "counted.json"}, 0),
            "an audit of 0.1%": ("./watched", {"AUDIT": 0.001}, 0.7),
        }
        times: dict[str, list[float]] = {name: [] for name in cases}
        for _ in range(self.size.rounds):
            for name, (program, variables, _) in cases.items():
                line = self.run(program, "time", calls, launches, **variables)
                milliseconds, gpu = line.strip().split(" ", 1)
                times[name].append(float(milliseconds))
        plain = statistics.median(times["without control"])
        for name, (_, _, target) in cases.items():
            time = statistics.median(times[name])
            figure = f"{time:.4f} ms, {plain / time:.1%} of the speed, on {gpu}"
            least = target * has_targets
            self.show(
                f"{calls} calls, {name}", figure, f"{least:.0%}" if least else "none", plain / time >= least
            )


def main() -> int:
    parts = ["speed", "audit", "swap", "shift"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="run only this part")
    parser.add_argument("--arch", default="native", help="the GPU to build for (default: native)")
    parser.add_argument("--tiny", action="store_true", help="a check of the script, not a measurement")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work here, and reuse the fit in DIR/store")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="approxcc-control-") as scratch:
        folder = (arguments.keep or Path(scratch)).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        bench = Bench(folder, f"-arch={arguments.arch}", TINY if arguments.tiny else Size())
        bench.prepare()
        for part in arguments.only or parts:
            getattr(bench, part)()
    return int(bench.misses > 0)


if __name__ == "__main__":
    sys.exit(main())
