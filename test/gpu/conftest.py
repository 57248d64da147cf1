import os

import pytest
import toolkit

# Most tests are of what lies round any model, or of networks. Those of the other techniques lift this.
os.environ.setdefault("APPROXCC_TECHNIQUE", "network")


@pytest.fixture(scope="session")
def simulate():
    """The wrapper that runs one command on the simulator."""
    if not toolkit.SIMULATE.exists():
        stop = pytest.skip if toolkit.has_gpu() else pytest.fail
        stop(f"{toolkit.SIMULATE} is missing: build the target `simulator`")
    return toolkit.SIMULATE


@pytest.fixture(scope="module")
def simulator(simulate):
    """The simulator, even beside a GPU. It holds until the module's last test."""
    with toolkit.simulated_device() as simulated:
        yield simulated


@pytest.fixture(scope="module")
def device(request):
    """The GPU, or else the simulator."""
    return toolkit.real_device() if toolkit.has_gpu() else request.getfixturevalue("simulator")


@pytest.fixture(scope="session")
def gpu():
    """For tests that are too slow to simulate in every run. SIMULATE_GPU=1 simulates them all the same."""
    if os.environ.get("SIMULATE_GPU") == "1":
        with toolkit.simulated_device() as simulated:
            yield simulated
    elif toolkit.has_gpu():
        yield toolkit.real_device()
    else:
        pytest.skip("no GPU")


def required_tool(name):
    return toolkit.cuda_tool(name) or pytest.skip(f"no {name}")


@pytest.fixture(scope="session")
def nvcc():
    return required_tool("nvcc")


@pytest.fixture(scope="session")
def cuobjdump():
    return required_tool("cuobjdump")


@pytest.fixture(scope="session")
def sanitizer(gpu):
    if gpu.is_simulated:
        pytest.skip("compute-sanitizer needs a GPU")
    return required_tool("compute-sanitizer")


@pytest.fixture(scope="session")
def approxcc():
    path = toolkit.approxcc_path()
    if not path.exists():
        pytest.fail(f"{path} is missing: run scripts/setup, or set APPROXCC")
    return path
