"""The command line."""

import argparse
import json
import sys
from contextlib import closing, nullcontext
from pathlib import Path

from .job import Input, Job, JobError, Output, read_job
from .measurements import largest_error
from .metrics import METRICS, format_error
from .model import Json
from .progress import Progress
from .result import train
from .samples import open_table
from .workers import Workers, dask_workers


def budget(text: str) -> float:
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m approxcc_trainer", description="Fits the cheapest network that meets an error budget."
    )
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "samples", nargs="?", type=Path, help="a .npy file with a named column for each value"
    )
    source.add_argument("--job", type=Path, help="a job file, as approxcc writes it")
    parser.add_argument(
        "--output", type=Path, metavar="PATH", help="the result's file (default: standard output)"
    )
    parser.add_argument("--workers", type=int, metavar="N", help="threads to use (default: the idle cores)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="fit on this Dask cluster")
    parser.add_argument("--verbose", action="store_true", help="print a line for each network tried")
    alone = parser.add_argument_group("with a samples file")
    alone.add_argument(
        "--outputs", nargs="+", metavar="NAME", help="the outputs' columns (default: the last)"
    )
    alone.add_argument(
        "--error", type=budget, default=0.01, help="the budget, as 0.5%% or 0.005 (default: 1%%)"
    )
    alone.add_argument(
        "--metric", choices=METRICS, help="default: each, or mismatch for whole-number columns"
    )
    alone.add_argument("--floor", type=float, help="the smallest denominator of a relative metric")
    alone.add_argument("--seed", type=int, default=0)
    return parser


def _job_for_samples(options: argparse.Namespace) -> Job:
    columns = open_table(options.samples).dtype
    names = columns.names or ()
    results = options.outputs or names[-1:]
    types = {name: {"b": "bool", "f": "double"}.get(columns[name].kind, "integer") for name in names}
    outputs = []
    for name in results:
        kind = types.get(name, "double")
        outputs.append(
            Output(name, name, kind, options.metric or ("each" if kind == "double" else "mismatch"))
        )
    inputs = tuple(Input(name, types[name]) for name in names if name not in results)
    return Job(
        options.samples.stem,
        options.samples,
        inputs,
        tuple(outputs),
        options.error,
        options.floor,
        options.seed,
    )


def _summary(job: Job, result: Json) -> str:
    if result["choice"] is None:
        return f"{result['outcome']}: {result['reason']}"
    chosen = result["candidates"][result["choice"]]
    sizes = [len(chosen["features"]), *(len(layer["biases"]) for layer in chosen["layers"])]
    output, error = largest_error(job, chosen)
    return (
        f"chose {'-'.join(map(str, sizes))} {chosen['activation']} ({chosen['precision']}); "
        f"the {output.metric} error of '{output.name}' is {format_error(output.metric, error)}"
    )


def _write(result: Json, path: Path | None) -> None:
    text = json.dumps(result, allow_nan=False) + "\n"
    try:
        _ = path.write_text(text, encoding="utf-8") if path else sys.stdout.write(text)
    except OSError as error:
        raise JobError(f"cannot write {path}: {error.strerror}") from error


def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.workers is not None and options.workers < 1:
        parser.error("--workers must be 1 or more")
    try:
        job = read_job(options.job) if options.job else _job_for_samples(options)
        pool = dask_workers(options.scheduler) if options.scheduler else nullcontext(Workers(options.workers))
        with pool as workers, closing(Progress(job.name, options.verbose)) as progress:
            result = train(job, workers, progress)
            if options.samples or options.verbose:
                progress.note(_summary(job, result))
        _write(result, options.output)
    except JobError as error:
        if options.job and options.output:  # approxcc is asking, and words its own warning or error.
            print(error)
        else:
            print(f"approxcc: error: {error}", file=sys.stderr)
        return 1
    return 0
