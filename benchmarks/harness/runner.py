"""Tunes benchmarks on one set of inputs, and measures them on another.

docs/internals/benchmarks.md has the method.
The status is 1 if a benchmark fails or breaks a budget.
"""

import argparse
import sys
from collections.abc import Sequence

import joblib

from .bench import TUNING_SECONDS, UNTUNED, Bench, Settings
from .benchmark import SUITE, Benchmark
from .options import add_arch, add_tiny, add_work, positive
from .results import EXACT, Result, fraction, load_results, save_results
from .stages import Stages
from .summary import overview, summary, table_of_builds, write_into
from .tools import ROOT, TUNED_STORES, WORK


def parser(epilog: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "run.py", description=__doc__, epilog=epilog, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "names", nargs="*", default=[SUITE], help="benchmarks, groups or 'all' (default: suite)"
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--untuned", action="store_true", help="measure an ordinary compile, at its pragmas' budgets"
    )
    mode.add_argument(
        "--check", action="store_true", help="only compare tiny exact runs with their references"
    )
    mode.add_argument("--publish", action="store_true", help="keep the results in benchmarks/ and docs/")
    parser.add_argument("--resume", action="store_true", help="skip the benchmarks that have results")
    parser.add_argument("--retune", action="store_true", help="discard their tuned models first")
    add_tiny(parser)
    add_work(parser, "programs, logs and results", WORK)
    add_arch(parser)
    parser.add_argument(
        "--jobs", type=positive, default=joblib.cpu_count(), help="for the stages that time nothing"
    )
    parser.add_argument("--rounds", type=positive, default=2, help="runs of each build (default: 2)")
    parser.add_argument(
        "--tuning-seconds",
        type=positive,
        default=TUNING_SECONDS,
        help="limit for each `approxcc tune` (default: %(default)s)",
    )
    return parser


def select(benchmarks: Sequence[Benchmark], names: list[str]) -> list[Benchmark]:
    """By their own names, their groups' or "all". Raises ValueError for any other name."""
    known = dict.fromkeys(["all", *(each.group for each in benchmarks), *(each.name for each in benchmarks)])
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"there is no benchmark '{unknown[0]}'; choose from {', '.join(known)}")
    return [each for each in benchmarks if {"all", each.group, each.name} & set(names)]


def start(benchmarks: list[Benchmark], options: argparse.Namespace) -> Stages:
    work = options.work.resolve()
    tiny = options.tiny or options.check
    # Only real tuning belongs in the committed stores.
    stores = (
        work / "stores" / ("untuned" if options.untuned else "tiny")
        if options.untuned or tiny
        else TUNED_STORES
    )
    stores.mkdir(parents=True, exist_ok=True)
    settings = Settings(work, stores, options.arch, tiny, options.tuning_seconds)
    return Stages([Bench(each, settings) for each in benchmarks], options.jobs, 1 if tiny else options.rounds)


def is_within(result: Result, build: str, budget: float) -> bool:
    error = result.builds[build].error
    return error is not None and error <= budget


def check(stages: Stages) -> list[str]:
    stages.measure_exact()
    for name, result in stages.results.items():
        print(f"{name}: the exact build differs from the reference by {result.builds[EXACT].error:.2g}")
    checked = (bench.benchmark for bench in stages.benches)
    return [
        each.name for each in checked if not is_within(stages.results[each.name], EXACT, each.exact_tolerance)
    ]


def untuned(stages: Stages) -> list[str]:
    budgets = stages.measure_untuned()
    if stages.results:
        print(
            table_of_builds(
                [(bench.benchmark, stages.results[bench.benchmark.name]) for bench in stages.benches]
            )
        )
    # A pragma's budget is against the exact code, which has an error of its own.
    return [
        name
        for name, result in stages.results.items()
        if not is_within(result, UNTUNED, budgets[name] + (result.builds[EXACT].error or 0))
    ]


def tuned(stages: Stages, retune: bool) -> list[str]:
    for bench in stages.benches if retune else ():
        bench.forget_tuning()
    stages.tune()
    stages.measure_tuned()
    return [
        bench.benchmark.name
        for bench in stages.benches
        if not all(
            is_within(stages.results[bench.benchmark.name], each, fraction(each))
            for each in bench.benchmark.budgets
        )
    ]


def present(results: dict[str, Result], benchmarks: Sequence[Benchmark], options: argparse.Namespace) -> None:
    from .plot import plot  # The other modes do without Matplotlib.

    measured = [(each, results[each.name]) for each in benchmarks if each.name in results]
    if not measured:
        return
    tables = summary(measured, benchmarks)
    print(tables)
    page = (ROOT / "docs/internals" if options.publish else options.work) / "benchmarks.md"
    plot(measured, page.with_suffix(".png"))
    text = f"![Speed-ups by benchmark and budget](benchmarks.png)\n\n{tables}"
    if options.publish:
        write_into(page, text)
        write_into(ROOT / "docs/benchmarks.md", overview(measured))
    else:
        page.write_text(text, encoding="utf-8")


def main(arguments: list[str], benchmarks: Sequence[Benchmark], epilog: str) -> int:
    usage = parser(epilog)
    options = usage.parse_args(arguments)
    if options.tiny and options.publish:
        usage.error("the times of --tiny mean nothing, so they cannot be published")
    try:
        chosen = select(benchmarks, options.names)
    except ValueError as error:
        usage.error(str(error))

    if options.check or options.untuned:
        stages = start(chosen, options)
        inaccurate = check(stages) if options.check else untuned(stages)
    else:
        file = (ROOT / "benchmarks" if options.publish else options.work) / (
            "tiny.json" if options.tiny else "results.json"
        )
        results = load_results(file)
        stages = start([each for each in chosen if not (options.resume and each.name in results)], options)
        inaccurate = tuned(stages, options.retune)
        results |= stages.results
        save_results(file, results)
        present(results, benchmarks, options)
    for what, names in (("failed", stages.failed), ("too far from the reference", inaccurate)):
        if names:
            print(f"{what}: {', '.join(dict.fromkeys(names))}", file=sys.stderr)
    return int(bool(stages.failed or inaccurate))
