import os
from pathlib import Path
from unittest import mock

import pytest


@pytest.fixture(scope="session", autouse=True)
def lean_headers():
    """They make every compile quicker: see lean_headers/README.md."""
    with mock.patch.dict(os.environ, CPLUS_INCLUDE_PATH=str(Path(__file__).with_name("lean_headers"))):
        yield
