"""Finds, builds and runs programs for the GPU tests."""

import functools
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RUNTIME = ROOT / "runtime"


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
