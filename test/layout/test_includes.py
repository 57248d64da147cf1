"""Includes in tool/ point one way, and only the table of techniques knows a technique."""

import graphlib
import re
from collections import defaultdict
from pathlib import Path, PurePosixPath

import pytest

TOOL = Path(__file__).resolve().parents[2] / "tool"
TABLE = PurePosixPath("technique/catalogue.cpp")


def included_by(source):
    return [PurePosixPath(name) for name in re.findall(r'^#include ["<](.*)[">]', source.read_text(), re.M)]


INCLUDES = [
    (PurePosixPath(source.relative_to(TOOL)), header)
    for source in sorted(TOOL.glob("*/**/*.[ch]*"))
    for header in included_by(source)
]


def steps():
    """For each step of the build, itself and all that lie under it."""
    under = {}
    for line in re.findall(r"^approxcc_add_step\((.*)\)", (TOOL / "CMakeLists.txt").read_text(), re.M):
        step, *needed = line.split()
        under[step] = {step}.union(*(under.get(name, ()) for name in needed))
    return under


STEPS = steps()


def technique_of(path):
    return path.parts[1] if path.parts[0] == "technique" and len(path.parts) > 2 else None


def fault_of(source, header):
    step, top = source.parts[0], header.parts[0]
    if top in STEPS and top not in STEPS[step]:
        return "it is of a later step"
    if technique_of(header) not in (None, technique_of(source)) and source != TABLE:
        return "it is of a technique"
    if technique_of(source) and header == TABLE.with_suffix(".h"):
        return "a technique knows no other"
    if top == "clang" and step != "analysis":
        return "only the analysis sees Clang"
    if top == "approxcc" and header.parts[1] != "protocol":
        return "the tool and the runtime share only the protocol"
    return None


def cycle_among_folders(includes):
    """Among the subfolders of each step. What lies directly in a step may be above them or below."""
    needs = defaultdict(set)
    for source, header in includes:
        if len(source.parts) > 2 and len(header.parts) > 2 and source.parent != header.parent:
            needs[str(source.parent)].add(str(header.parent))
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def test_each_folder_is_a_step():
    assert {folder.name for folder in TOOL.iterdir() if folder.is_dir()} == set(STEPS)


def test_no_include_points_the_wrong_way():
    assert len(INCLUDES) > 1000
    assert [
        f"{source} includes {header}: {fault}"
        for source, header in INCLUDES
        if (fault := fault_of(source, header))
    ] == []
    assert cycle_among_folders(INCLUDES) is None


def test_each_technique_is_in_the_table():
    folders = {folder.name for folder in (TOOL / "technique").iterdir() if folder.is_dir()}
    assert {technique_of(header) for header in included_by(TOOL / TABLE)} - {None} == folders


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("store/store.cpp", "compile/standing.h"),
        ("report/json.cpp", "tune/tuning.h"),
        ("compile/planner.cpp", "technique/network/candidate.h"),
        ("technique/model.cpp", "technique/network/candidate.h"),
        ("technique/matrix/fit.cpp", "technique/network/candidate.h"),
        ("technique/matrix/fit.cpp", "technique/catalogue.h"),
        ("rewrite/rewrite.cpp", "clang/AST/Expr.h"),
        ("samples/samples.cpp", "approxcc/record/layout.h"),
    ],
)
def test_a_wrong_include_is_found(source, header):
    assert fault_of(PurePosixPath(source), PurePosixPath(header))


def test_a_cycle_is_found():
    wrong = (PurePosixPath("tune/search/search.cpp"), PurePosixPath("tune/bench/meter.h"))
    assert cycle_among_folders([*INCLUDES, wrong])
