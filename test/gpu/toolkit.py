"""The device that the GPU tests run on, and their ways to run a command."""

import contextlib
import dataclasses
import functools
import os
import shutil
import subprocess
from unittest import mock

import pytest

from harness import tools

ROOT, RUNTIME = tools.ROOT, tools.RUNTIME
SIMULATE = ROOT / "build" / "bin" / "simulate"
# As PTX, which the simulator reads and a GPU's driver compiles.
WARPGROUPS = "-gencode=arch=compute_90a,code=compute_90a"
approxcc_path, cuda_tool, in_parallel = tools.approxcc_path, tools.cuda_tool, tools.in_parallel


@functools.cache
def has_gpu():
    if not shutil.which("nvidia-smi"):
        return False
    listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=False)
    return listing.returncode == 0 and "GPU" in listing.stdout


def require_hopper(device):
    if device.arch != "-arch=sm_90":
        pytest.skip("code for sm_90a runs only on Hopper")


# For a case that repeats what a cheaper one shows. It runs wherever the fixture `gpu` does.
wide = pytest.mark.skipif(not has_gpu() and os.environ.get("SIMULATE_GPU") != "1", reason="no GPU")


def wide_case(*values):
    return pytest.param(*values, marks=wide)


def require_cublas():
    command = [cuda_tool("nvcc"), "-x", "c++", "-E", "-include", "cublas_v2.h", os.devnull]
    if (
        "cublas_v2.h: No such file"
        in subprocess.run(command, capture_output=True, text=True, check=False).stderr
    ):
        pytest.skip("this CUDA toolkit has no cuBLAS headers")


@dataclasses.dataclass(frozen=True)
class Device:
    """What the programs of a test run on."""

    is_simulated: bool
    arch: str  # nvcc's option for it.

    def pick(self, *, real, simulated):
        return simulated if self.is_simulated else real

    @property
    def quick_arch(self):
        """The simulator reads machine code only for its register counts, so this makes none for it."""
        return self.pick(real=self.arch, simulated="-arch=compute_90")

    @property
    def hasty(self):
        """Flags for a large program that runs briefly, where optimising it would take the most time."""
        return self.pick(real=[], simulated=["-Ofc=mid"])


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


def run(command, *, timeout=300, **options):
    """Runs a command that must succeed, and returns its CompletedProcess."""
    try:
        return tools.run(command, timeout=timeout, **options)
    except tools.StepError as error:
        raise AssertionError(str(error)) from None


def run_all(commands, **options):
    """Runs commands that must succeed, such as compiles, on all cores."""
    return in_parallel(lambda command: run(command, **options), commands)


def run_sanitized(tool, command, **options):
    """Runs a command under one of compute-sanitizer's tools, which must find nothing."""
    return run([cuda_tool("compute-sanitizer"), "--tool", tool, "--error-exitcode", 9, *command], **options)
