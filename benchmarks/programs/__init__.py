"""The CUDA programs, with their descriptions and references."""

from pathlib import Path

from . import suite, transformer, winograd

PROGRAMS = Path(__file__).resolve().parent
BENCHMARKS = (*suite.BENCHMARKS, *transformer.BENCHMARKS, *winograd.BENCHMARKS)
