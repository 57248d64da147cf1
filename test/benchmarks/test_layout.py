"""What the parts of benchmarks/ may use, and its one entry point."""

import ast
import re

import pytest

from harness.tools import ROOT

FOLDER = ROOT / "benchmarks"
LAYERS = ["harness", "programs", "studies", "run.py"]  # Each may use those before it.


def files_of(layer, *suffixes):
    return [file for file in (FOLDER / layer, *(FOLDER / layer).rglob("*")) if file.suffix in suffixes]


def imported_packages(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            yield node.module.partition(".")[0]


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_uses_no_later_one_and_no_test(layer):
    later = LAYERS[LAYERS.index(layer) + 1 :]
    tests = {"test", "pytest", *(file.stem for file in (ROOT / "test").rglob("*.py"))}
    for file in files_of(layer, ".py"):
        assert not set(imported_packages(file)) & {*tests, *(name.removesuffix(".py") for name in later)}, (
            file
        )
        assert not re.search(r"""sys\.path|["'/]test["'/]""", file.read_text()), file
    allowed = [FOLDER / name for name in LAYERS if name not in later]
    for file in files_of(layer, ".cu", ".cuh", ".h"):
        for name in re.findall(r'#include "(.*)"', file.read_text()):
            assert any(map((file.parent / name).resolve().is_relative_to, allowed)), (file, name)


def test_there_is_one_entry_point():
    assert [file for file in FOLDER.rglob("*.py") if "__main__" in file.read_text()] == [FOLDER / "run.py"]
