"""Times run-time control on the put, and checks its counts, audit, refit and swaps."""

import argparse
import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from harness import tools
from harness.options import add_arch, add_tiny, add_work
from harness.tables import print_table
from harness.timing import time_in_turns
from harness.workspace import Workspace, work_folder
from programs import PROGRAMS
from programs.references import Array, error

SHIFT = 0.1
HIGHEST_SPOT = np.float32(1.3)
AUDIT_TOLERANCE = 0.1  # An audit sees only a sample of the calls.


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


@dataclass(frozen=True)
class Check:
    what: str
    result: str
    holds: bool


class WatchedPut:
    def __init__(self, workspace: Workspace, size: Size) -> None:
        self.workspace, self.size = workspace, size
        if not (workspace.folder / workspace.store).exists():
            print(workspace.approxcc("fit"), end="")
        workspace.build_all(
            {"plain": ["--approx-strict"], "watched": ["--approx-strict", "--approx-control"]}
        )

    def with_copied_store(self, name: str) -> Workspace:
        folder = self.workspace.folder
        shutil.copytree(folder / self.workspace.store, folder / name, dirs_exist_ok=True)
        return self.workspace.with_store(name)

    def price(self, program: str, first: int, count: int, shift: float, **variables: object) -> Array:
        """The spots and their prices."""
        self.workspace.run(program, "price", first, count, shift, "prices.npy", **variables)
        return np.asarray(np.load(self.workspace.folder / "prices.npy").T)

    def audited(self, statistics: str, program: str, first: int, count: int, shift: float = 0) -> Array:
        return self.price(
            program, first, count, shift, APPROXCC_AUDIT=self.size.audit, APPROXCC_STATS=statistics
        )

    def merged(self, *statistics: str) -> Any:
        """The status goes unchecked, since a region over its budget gives 1."""
        command = [tools.approxcc_path(), "report", "--json", "--stats", *statistics]
        done = tools.run(command, check=False, cwd=self.workspace.folder, stderr=None)
        return json.loads(done.stdout)["regions"][0]

    def shift(self) -> Iterator[Check]:
        calls = self.size.calls
        spots, _ = self.audited("shifted.json", "watched", 0, calls, SHIFT)
        region, expected = self.merged("shifted.json"), int(np.count_nonzero(spots > HIGHEST_SPOT))
        left = {each["name"]: each["below"] + each["above"] + each["other"] for each in region["inputs"]}
        left = {name: count for name, count in left.items() if count}
        is_right = left == {"spot": expected} and region["calls"]["outside"] == expected
        yield Check("inputs that left their range", f"{left}, and {expected} spots by the host", is_right)

        refit = self.with_copied_store("refit")
        print(refit.approxcc("fit", "--stats", "shifted.json"), end="")
        refit.build("refitted", "--approx-strict", "--approx-control")
        self.audited("refitted.json", "refitted", calls, calls, SHIFT)
        region = self.merged("refitted.json")
        after, (output,) = calls - region["calls"]["network"], region["outputs"]
        result = f"{expected} before a refit, {after} on fresh calls after it"
        yield Check("fallbacks", result, 10 * after <= expected)
        result = f"{output['error']:.3%}, at a budget of {output['budget']:.3%}"
        yield Check("audited error after the refit", result, output["error"] <= output["budget"])

    def audit(self) -> Iterator[Check]:
        calls = self.size.calls
        true = error("l2", *(self.price("watched", 0, calls, 0, APPROXCC_MIX=mix)[1] for mix in (0, 1)))
        self.audited("whole.json", "watched", 0, calls)
        whole = self.merged("whole.json")
        one = whole["outputs"][0]
        result = f"{one['error']:.4%} on {whole['calls']['audited']} calls, truly {true:.4%}"
        yield Check("audited error", result, abs(one["error"] / true - 1) <= AUDIT_TOLERANCE)

        for part in range(4):
            self.audited(f"part{part}.json", "watched", part * calls // 4, calls // 4)
        parts = self.merged(*(f"part{part}.json" for part in (2, 0, 3, 1)))
        four = parts["outputs"][0]
        gap = max(abs(four[name] / value - 1) for name, value in one.items() if isinstance(value, float))
        is_same = all(parts[name] == whole[name] for name in ("calls", "audited_calls"))
        is_same &= one["histogram"] == four["histogram"]
        result = f"{'the same' if is_same else 'other'} counts and calls, sums within {gap:.1e}"
        yield Check("four processes against one", result, is_same and gap < 1e-12)

    def swap(self) -> Iterator[Check]:
        """The second model is the first with other last digits, so it needs no fit."""
        other = self.with_copied_store("other")
        (path,) = (other.folder / other.store).glob("*.json")
        contents = json.loads(path.read_text())
        for variant in contents["variants"]:
            model = variant["candidates"][variant["choice"]]
            model["outputs"][0]["center"] += 1e-4
            model["layers"][0]["biases"] = [bias * 1.002 for bias in model["layers"][0]["biases"]]
        path.write_text(json.dumps(contents))
        self.workspace.approxcc("export", "-o", "first.model")
        other.approxcc("export", "-o", "second.model")
        calls, swaps = self.size.swapped_calls, self.size.swaps
        counts = self.workspace.run("watched", "swap", calls, swaps, "first.model", "second.model")
        first, second, neither = map(int, counts.split())
        result = f"{first} launches match one model, {second} the other, {neither} neither"
        yield Check(f"{swaps} swaps under 4 threads", result, neither == 0 < min(first, second))

    def print_speed(self, calls: int, launches: int) -> None:
        plain, watched = (
            partial(self.workspace.run, program, "time", calls, launches) for program in ("plain", "watched")
        )
        runs = {
            "without control": plain,
            "idle": watched,
            "counting": partial(watched, APPROXCC_STATS="counted.json"),
            "with an audit of 0.1%": partial(watched, APPROXCC_AUDIT=0.001),
        }
        result = time_in_turns(runs, self.size.rounds)
        rows = (
            [name, f"{each.milliseconds:.4f}", f"{result.speed_up(name, 'without control'):.1%}"]
            for name, each in result.builds.items()
        )
        print_table(f"{calls} calls on {result.gpu}", ["The put", "ms", "Of the speed"], rows)


CHECKS = {"audit": WatchedPut.audit, "swap": WatchedPut.swap, "shift": WatchedPut.shift}
PARTS = ["speed", *CHECKS]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", choices=PARTS, action="append", help="run only this part")
    add_arch(parser)
    add_tiny(parser)
    add_work(parser, "the fit for the next run")


def run(options: argparse.Namespace) -> list[str]:
    parts, size = options.only or PARTS, TINY if options.tiny else Size()
    with work_folder(options.work) as folder:
        put = WatchedPut(Workspace(folder, PROGRAMS / "control/watched.cu", (f"-arch={options.arch}",)), size)
        if "speed" in parts:
            put.print_speed(size.timed_calls, size.timed_launches)
            # Here the audited calls are enough to fill the GPU.
            put.print_speed(8 * size.timed_calls, size.timed_launches // 8 + 1)
        checks = [check for part in parts if part in CHECKS for check in CHECKS[part](put)]
    if checks:
        print_table("Checks", ["Check", "Result"], ([each.what, each.result] for each in checks))
    return [f"{each.what}: {each.result}" for each in checks if not each.holds]
