"""Finds the benchmarks: each package beside the runner may list some in `BENCHMARKS`."""

import importlib
from pathlib import Path

from .benchmark import Benchmark

FOLDER = Path(__file__).resolve().parents[1]


def all_benchmarks() -> list[Benchmark]:
    packages = (importlib.import_module(file.parent.name) for file in sorted(FOLDER.glob("*/__init__.py")))
    return [benchmark for package in packages for benchmark in getattr(package, "BENCHMARKS", ())]


def select(benchmarks: list[Benchmark], names: list[str]) -> list[Benchmark]:
    """By their own names, their groups' or "all". Raises ValueError for any other name."""
    known = dict.fromkeys(["all", *(each.group for each in benchmarks), *(each.name for each in benchmarks)])
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"there is no benchmark '{unknown[0]}'; choose from {', '.join(known)}")
    return [each for each in benchmarks if {"all", each.group, each.name} & set(names)]
