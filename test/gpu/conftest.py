import pytest
import toolkit


@pytest.fixture(scope="session")
def gpu():
    if not toolkit.has_gpu():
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
    return required_tool("compute-sanitizer")


@pytest.fixture(scope="session")
def approxcc():
    path = toolkit.approxcc_path()
    if not path.exists():
        pytest.fail(f"{path} is missing: run scripts/setup, or set APPROXCC")
    return path
