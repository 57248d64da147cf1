"""Other toolkits, targets and host compilers than the default ones. Programs run on the simulator."""

import os
import sys
from pathlib import Path
from unittest import mock

import pytest

sys.path.append(str(Path(__file__).parents[1] / "gpu"))
import toolkit


@pytest.fixture(scope="session", autouse=True)
def lean_headers():
    """None here: these tests read the system's headers whole, as a user's compile does."""


@pytest.fixture(scope="session")
def simulator():
    with toolkit.simulated_device() as simulated:
        yield simulated


@pytest.fixture(scope="module")
def cuda12(simulator):
    """Its nvcc, which comes first in PATH meanwhile. APPROXCC_TEST_CUDA may name the version."""
    version = os.environ.get("APPROXCC_TEST_CUDA", "").split()
    nvcc = Path(toolkit.run([toolkit.ROOT / "scripts" / "fetch-cuda", *version], timeout=900).stdout.strip())
    variables = {
        "PATH": f"{nvcc.parent}:{os.environ['PATH']}",
        "NVCC_APPEND_FLAGS": "-Wno-deprecated-gpu-targets",
    }
    with mock.patch.dict(os.environ, variables):
        yield nvcc
