"""Takes the pragmas out of the suite, and sees what `suggest` and `auto` make of it.

ranks    whether the first suggestion is the code that had the pragma; no GPU
scaling  the time and memory of `suggest` on large files, beside nvcc's; no GPU
auto     the speed-up of `auto` beside that of the tuned pragmas, on inputs that neither saw
"""

import argparse
import json
import re
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

from harness.bench import Bench, Settings
from harness.benchmark import Benchmark
from harness.options import add_arch, add_work, positive
from harness.results import EXACT
from harness.tables import print_table, show
from harness.timing import time_in_turns, usage_of
from harness.tools import TUNED_STORES, StepError, approxcc_path, in_parallel, nvcc
from harness.tools import run as run_command
from harness.workspace import work_folder
from programs.suite import BENCHMARKS

BUDGET, BUDGET_SHARE = "1%", 0.01
AUTO = "auto"
PRAGMA = re.compile(r"^#pragma approx(.*\\\n)*.*\n", re.MULTILINE)
SIZES = (500, 5000)
FUNCTIONS_OF_KERNEL = 10
FUNCTION = """
__device__ float f{index}(float x, float y) {{
  float sum = {index};
#pragma unroll 1
  for (int k = 1; k <= {terms}; ++k) sum += __cosf(x * k) * __expf(-y * k) / (1 + k * x * x);
  return sum;
}}
"""


def stripped(benchmark: Benchmark, folder: Path) -> tuple[Benchmark, int]:
    """A copy with no pragma, and the line of the code that had it."""
    (source,) = benchmark.sources
    text = source.read_text()
    copy = folder / f"{benchmark.name}_bare" / source.name
    copy.parent.mkdir(exist_ok=True)
    copy.write_text(PRAGMA.sub("", text))
    flags = (*benchmark.flags, f"-I{source.parent}")
    bare = replace(benchmark, name=copy.parent.name, sources=(copy,), flags=flags, budgets=(BUDGET,))
    return bare, PRAGMA.split(text)[0].count("\n") + 1


def first_suggestion(benchmark: Benchmark, arch: str) -> Any:
    """None if nothing is ready."""
    command = [
        approxcc_path(),
        "suggest",
        *benchmark.sources,
        "--json",
        "--",
        f"-arch={arch}",
        *benchmark.flags,
    ]
    suggestions = json.loads(run_command(command).stdout)["suggestions"]
    return next((each for each in suggestions if not each["blockers"]), None)


def show_ranks(benchmarks: list[Benchmark], folder: Path, arch: str) -> list[str]:
    def row(benchmark: Benchmark) -> list[str]:
        bare, line = stripped(benchmark, folder)
        first = first_suggestion(bare, arch)
        if first is None:
            return [benchmark.name, "nothing", "", "", ""]
        is_marked = "yes" if first["line"] == line else "no"
        return [benchmark.name, first["name"], is_marked, first["technique"], show(first["gain"], "x")]

    rows = in_parallel(row, benchmarks)
    print_table("First suggestions", ["Program", "Code", "Had the pragma", "Technique", "Forecast"], rows)
    return [f"{name}: '{code}' comes first" for name, code, is_marked, *_ in rows if is_marked == "no"]


def large_file(count: int) -> str:
    text = "".join(FUNCTION.format(index=index, terms=8 + index * 37 % 200) for index in range(count))
    for first in range(0, count, FUNCTIONS_OF_KERNEL):
        calls = "".join(
            f"  v[i + {32 * (index - first)}] = f{index}(x[i], y[i]);\n"
            for index in range(first, first + FUNCTIONS_OF_KERNEL)
        )
        text += f"__global__ void kernel{first}(const float* x, const float* y, float* v) {{\n"
        text += f"  const int i = threadIdx.x;\n{calls}}}\n"
    return text


def show_scaling(folder: Path, arch: str, repeats: int) -> list[str]:
    def row(count: int) -> list[str]:
        (folder / "large.cu").write_text(large_file(count))
        commands: list[list[object]] = [
            [nvcc(), "large.cu", f"-arch={arch}", "-c"],
            [approxcc_path(), "suggest", "large.cu", "--", f"-arch={arch}"],
        ]
        rounds = [[usage_of(command, folder) for command in commands] for _ in range(repeats)]
        exact, own = (statistics.median(each.seconds for each in runs) for runs in zip(*rounds, strict=True))
        return [str(count), f"{exact:.2f}", f"{own:.2f}", f"{own / exact:.2f}", show(rounds[0][1].megabytes)]

    print_table("Median seconds", ["Functions", "nvcc", "suggest", "Ratio", "MB of suggest"], map(row, SIZES))
    return []


class Contest:
    """A benchmark with its tuned pragma, and with what `auto` finds."""

    def __init__(self, benchmark: Benchmark, settings: Settings) -> None:
        self._marked = Bench(benchmark, replace(settings, stores=TUNED_STORES))
        self._bare = Bench(stripped(benchmark, settings.work)[0], settings)
        self.failure = ""

    def build(self) -> None:
        marked, bare = self._marked, self._bare
        for bench in (marked, bare):
            bench.prepare()
        start = time.monotonic()
        pragmas = json.loads(bare.tune("--apply", "--json", subcommand=AUTO))["pragmas"]
        self._seconds = time.monotonic() - start
        self._names = ", ".join(each["name"] for each in pragmas) or "none"
        builds = [partial(bare.build_exact, EXACT), partial(bare.build_as_stored, AUTO)]
        in_parallel(lambda build: build(), [*builds, partial(marked.build_at, BUDGET)])

    def measure(self, repeats: int) -> None:
        runs = {build: partial(self._bare.run, build) for build in (EXACT, AUTO)}
        self._result = time_in_turns(runs | {BUDGET: partial(self._marked.run, BUDGET)}, repeats)

    def row(self) -> list[str]:
        name, bare, result = self._marked.benchmark.name, self._bare, self._result
        error = bare.benchmark.errors({build: bare.measured_run(build) for build in (EXACT, AUTO)})[AUTO].own
        if error > BUDGET_SHARE:
            self.failure = f"{name}: the error is {error:.3%}"
        own, annotated = result.speed_up(AUTO), result.speed_up(BUDGET)
        figures = [show(own, "x"), show(annotated, "x"), f"{own / annotated:.0%}", f"{error:.3%}"]
        return [name, self._names, *figures, f"{self._seconds:.0f}", result.gpu]


def show_auto(benchmarks: list[Benchmark], folder: Path, options: argparse.Namespace) -> list[str]:
    settings = Settings(folder, folder / "stores", options.arch, options.tiny, options.time_limit)
    contests = [Contest(each, settings) for each in benchmarks]

    def is_built(contest: Contest) -> bool:
        try:
            contest.build()
        except StepError as error:
            contest.failure = str(error)
        return not contest.failure

    with ThreadPoolExecutor(options.jobs) as pool:
        built = list(compress(contests, list(pool.map(is_built, contests))))
    for contest in built:
        contest.measure(options.repeats)
    titles = ["Program", "Pragmas", "auto", "Annotated", "Reached", "Error", "Seconds", "GPU"]
    print_table(f"At {BUDGET}", titles, in_parallel(Contest.row, built))
    return [each.failure for each in contests if each.failure]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("part", choices=("ranks", "scaling", AUTO))
    parser.add_argument("--only", nargs="+", choices=[each.name for each in BENCHMARKS], metavar="PROGRAM")
    parser.add_argument("--repeats", type=positive, default=3, help="timed runs of each side (default: 3)")
    parser.add_argument("--time-limit", type=positive, default=300, help="seconds for each program")
    parser.add_argument("--jobs", type=positive, default=1, help="programs that `auto` tunes side by side")
    parser.add_argument("--tiny", action="store_true", help="the smallest sizes, whose times mean nothing")
    add_arch(parser, "sm_90")
    add_work(parser, "the programs and their logs")


def run(options: argparse.Namespace) -> list[str]:
    benchmarks = [each for each in BENCHMARKS if not options.only or each.name in options.only]
    with work_folder(options.work) as folder:
        if options.part == "ranks":
            return show_ranks(benchmarks, folder.resolve(), options.arch)
        if options.part == "scaling":
            return show_scaling(folder, options.arch, options.repeats)
        return show_auto(benchmarks, folder.resolve(), options)
