"""Finds the project's files, approxcc and the CUDA toolkit, and runs commands."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parents[2]
RUNTIME = ROOT / "runtime"
TUNED_STORES = ROOT / "benchmarks/tuned"
WORK = ROOT / "build/benchmarks"

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class StepError(Exception):
    """One benchmark or study cannot go on. The others can."""


def approxcc_path() -> Path:
    name = os.environ.get("APPROXCC", str(ROOT / "build/bin/approxcc"))
    return Path(shutil.which(name) or name).absolute()


def cuda_tool(name: str) -> str | None:
    """A CUDA program from PATH or from NVIDIA's wheels in the project's environment."""
    wheels = sorted(ROOT.glob(f".venv/lib/*/site-packages/nvidia/*/bin/{name}"))
    return shutil.which(name) or (str(wheels[-1]) if wheels else None)


def nvcc() -> str:
    if path := cuda_tool("nvcc"):
        return path
    raise StepError("nvcc is not on PATH")


def run(command: Iterable[object], *, check: bool = True, **options: Any) -> subprocess.CompletedProcess[Any]:
    """Captures both streams as text, unless the options, which are subprocess's, say otherwise."""
    words = [str(word) for word in command]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    try:
        done = subprocess.run(words, check=False, errors="replace" if options["text"] else None, **options)
    except OSError as error:
        raise StepError(str(error)) from error
    if check and done.returncode:
        printed = "".join(f"\n{stream}" for stream in (done.stdout, done.stderr) if stream)
        raise StepError(f"{shlex.join(words)} exited with {done.returncode}{printed}")
    return done


def in_parallel(function: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(function, items))
