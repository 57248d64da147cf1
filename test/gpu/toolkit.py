"""Finds, builds and runs programs for the GPU tests."""

import contextlib
import dataclasses
import functools
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).resolve().parents[2]
RUNTIME = ROOT / "runtime"
SIMULATE = ROOT / "build" / "bin" / "simulate"


def approxcc_path():
    return Path(os.environ.get("APPROXCC", ROOT / "build" / "bin" / "approxcc"))


def cuda_tool(name):
    """A CUDA program from PATH or from NVIDIA's wheels in the project's environment, or None."""
    wheels = sorted(ROOT.glob(f".venv/lib/*/site-packages/nvidia/*/bin/{name}"))
    return shutil.which(name) or (str(wheels[-1]) if wheels else None)


@functools.cache
def has_gpu():
    if not shutil.which("nvidia-smi"):
        return False
    listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=False)
    return listing.returncode == 0 and "GPU" in listing.stdout


@dataclasses.dataclass(frozen=True)
class Device:
    """What the programs of a test run on."""

    is_simulated: bool
    arch: str  # nvcc's option for it.

    def pick(self, *, real, simulated):
        return simulated if self.is_simulated else real


@functools.cache
def real_device():
    listing = run(["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]).stdout
    return Device(is_simulated=False, arch="-arch=sm_" + listing.split()[0].replace(".", ""))


@contextlib.contextmanager
def simulated_device():
    """Meanwhile, child processes build for the simulator and run on it."""
    variables = run([SIMULATE, "env", "-0"]).stdout.split("\0")[:-1]
    with mock.patch.dict(os.environ, (variable.split("=", 1) for variable in variables)):
        yield Device(is_simulated=True, arch="-arch=sm_90")


def run(command, *, timeout=300, text=True, **options):
    """Runs a command that must succeed, and returns its CompletedProcess."""
    command = [str(word) for word in command]
    done = subprocess.run(command, capture_output=True, text=text, timeout=timeout, check=False, **options)
    if done.returncode != 0:
        raise AssertionError(
            f"{' '.join(command)} exited with {done.returncode}\n{done.stdout}\n{done.stderr}"
        )
    return done


def in_parallel(function, items):
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(function, items))


def run_all(commands, **options):
    """Runs commands that must succeed, such as compiles, on all cores."""
    return in_parallel(lambda command: run(command, **options), commands)


def run_sanitized(tool, command, **options):
    """Runs a command under one of compute-sanitizer's tools, which must find nothing."""
    return run([cuda_tool("compute-sanitizer"), "--tool", tool, "--error-exitcode", 9, *command], **options)
