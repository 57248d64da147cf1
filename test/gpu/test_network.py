"""Generated models on the device, against the CPU emulation and an fp64 reference."""

from pathlib import Path

import numpy as np
import pytest
import toolkit
from network_suite import CASES, CLEAN_ROWS, OVERFLOW, assert_near_reference, rows_of

from programs.network.cases import Case, write_models

HERE = Path(__file__).parent
BUILDS = {
    "native": ["-arch=native"],
    "default": [],
    "ptx80": ["-arch=compute_80", "--use_fast_math"],
    "debug": ["-arch=native", "-G"],
    "mma": ["-arch=native", "-DAPPROXCC_MMA_SYNC"],
    "mma75": ["-DAPPROXCC_MMA_SYNC"],
}
# These reach all code that depends on the target. The simulator reads PTX, and has no use for machine code.
SIMULATED_BUILDS = {
    "native": ["-arch=compute_90"],
    "ptx80": BUILDS["ptx80"],
    "mma": ["-arch=compute_90", "-DAPPROXCC_MMA_SYNC"],
    "mma75": ["-arch=compute_75", "-DAPPROXCC_MMA_SYNC"],
}
# Threads a block, in the order of network_harness.cu. In the last launch, trip counts differ by lane.
BLOCKS = [256, 16, 100, 35, 128, 128]
TENSOR, PER_THREAD = 0, 1
GROUPS = 5

# As the tuner mixes exact code in.
EXACT_WARPS = Case("exact_warps", 1, 16)
EXACT_WARPS.candidate["exact_warps"] = 0.25

each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
each_build = pytest.mark.parametrize("build", BUILDS)


def flags_of(device, build):
    return device.pick(real=BUILDS, simulated=SIMULATED_BUILDS)[build]


def is_run(device, case, build):
    """The widest networks take most of the simulator's time, so it runs them in one build."""
    return not device.is_simulated or build == "native" or (build in SIMULATED_BUILDS and case.width < 64)


class Runs:
    def __init__(self, device, nvcc, directory):
        self.device = device
        cases = [*CASES, OVERFLOW, EXACT_WARPS]
        # Each group is one program: several for a GPU's many cores, and else as few as can be.
        narrow = [case for case in cases if is_run(device, case, "mma")]
        groups = device.pick(
            real=[cases[index::GROUPS] for index in range(GROUPS)],
            simulated=[narrow, [case for case in cases if case not in narrow]],
        )
        self.groups = [directory / f"group{index}" for index in range(len(groups))]
        self.homes, programs = {}, []
        for home, group in zip(self.groups, groups, strict=True):
            write_models(home, group)
            self.homes |= {case.name: home for case in group}
            programs += [(home, build) for build in BUILDS if is_run(device, group[0], build)]
        self.emulated = {case.name: case.emulate(self.homes[case.name], rows_of(case)[0]) for case in cases}
        common = [nvcc, HERE / "network_harness.cu", "-I", toolkit.RUNTIME]
        toolkit.run_all(
            [*common, *flags_of(device, build), "-I", home, "-o", home / build] for home, build in programs
        )
        toolkit.run_all([home / build, home, build] for home, build in programs)

    def results(self, case, build):
        """Indexed by launch and row."""
        if not is_run(self.device, case, build):
            pytest.skip("without a GPU, fewer builds repeat each network")
        values = np.fromfile(self.homes[case.name] / f"{case.name}.{build}")
        return values.reshape(len(BLOCKS), -1, 1 + len(case.outputs))


@pytest.fixture(scope="module")
def runs(device, nvcc, tmp_path_factory):
    return Runs(device, nvcc, tmp_path_factory.mktemp("network"))


@each_build
@each_case
def test_every_launch_matches_the_reference(runs, case, build):
    rows, is_bad = rows_of(case)
    for results in runs.results(case, build)[: len(BLOCKS) if case.per_thread else 1]:
        assert (results[is_bad, 0] == 0).all()
        checked = ~is_bad & (case.per_thread | (np.arange(len(rows)) < 2 * CLEAN_ROWS))
        assert_near_reference(case, rows[checked], results[checked])


@each_build
@each_case
def test_bad_lanes_leave_their_neighbours_alone(runs, case, build):
    is_good = ~rows_of(case)[1][CLEAN_ROWS : 2 * CLEAN_ROWS]
    for results in runs.results(case, build)[[TENSOR, PER_THREAD]]:
        clean, poisoned = results[:CLEAN_ROWS], results[CLEAN_ROWS : 2 * CLEAN_ROWS]
        assert np.array_equal(clean[is_good], poisoned[is_good], equal_nan=True)


@pytest.mark.parametrize("build", ["native", "default", "ptx80", "debug", "mma"])
@pytest.mark.parametrize("case", [c for c in CASES if c.precision != "split"], ids=lambda case: case.name)
def test_the_emulation_reproduces_the_rounding(runs, case, build):
    """The GPU is far closer to the emulation than either is to unrounded arithmetic."""
    emulated = runs.emulated[case.name][:CLEAN_ROWS]
    unrounded = case.reference(rows_of(case)[0][:CLEAN_ROWS])[0]
    for results in runs.results(case, build)[: 1 + case.per_thread, :CLEAN_ROWS]:
        both = (results[:, 0] == 1) & (emulated[:, 0] == 1)
        rounding = np.std((emulated[:, 1:] - unrounded)[both])
        assert np.sqrt(np.mean((results - emulated)[both, 1:] ** 2)) <= 0.35 * rounding + 1e-7


@each_build
def test_only_whole_warps_use_tensor_cores(runs, build):
    case = next(case for case in CASES if not case.per_thread)
    rows, is_bad = rows_of(case)
    row = np.arange(len(rows))
    for block, results in zip(BLOCKS[:-1], runs.results(case, build), strict=False):
        warp_end = row - row % block % 32 + 32
        is_whole = (warp_end <= row - row % block + block) & (warp_end <= len(rows))
        assert np.array_equal(results[:, 0] == 1, is_whole & ~is_bad), block


@each_build
def test_an_overflow_takes_the_exact_path(runs, build):
    expected = runs.emulated[OVERFLOW.name][:CLEAN_ROWS, 0]
    assert 0.05 < expected.mean() < 0.95
    for results in runs.results(OVERFLOW, build)[:, :CLEAN_ROWS]:
        assert np.mean(results[:, 0] != expected) < 0.05
        assert np.isfinite(results[results[:, 0] == 1]).all()


@each_build
def test_a_share_of_whole_warps_runs_exactly(runs, build):
    rows = rows_of(EXACT_WARPS)[0][:CLEAN_ROWS]
    results = runs.results(EXACT_WARPS, build)[:, :CLEAN_ROWS]
    warps = results[TENSOR, :, 0].reshape(-1, 32)
    assert (warps == warps[:, :1]).all()
    assert 0.15 < np.mean(results[..., 0] == 0) < 0.35
    for launch in results:
        answered = launch[:, 0] == 1
        assert_near_reference(EXACT_WARPS, rows[answered], launch[answered])


@pytest.mark.parametrize("tool", ["memcheck", "racecheck", "synccheck"])
def test_the_sanitizer_finds_nothing(sanitizer, runs, tool):
    programs = [(group, "native") for group in runs.groups] + [(runs.groups[1], "debug")]
    toolkit.in_parallel(
        lambda p: toolkit.run_sanitized(tool, [p[0] / p[1], p[0], f"{p[1]}.{tool}"]), programs
    )


def build_and_run(nvcc, directory, builds):
    """What each build prints, as a number."""
    programs = [directory / f"program{index}" for index in range(len(builds))]
    common = [nvcc, "-I", toolkit.RUNTIME, "-I", directory]
    toolkit.run_all([*common, *flags, "-o", program] for flags, program in zip(builds, programs, strict=True))
    return [float(done.stdout) for done in toolkit.run_all(([program] for program in programs), timeout=60)]


def test_wmma_has_the_documented_layout_of_mma_sync(gpu, nvcc, tmp_path):
    builds = [[*flags, HERE / "network_layout.cu"] for flags in BUILDS.values()]
    assert build_and_run(nvcc, tmp_path, builds) == [0] * len(builds)


def test_divergent_calls_in_one_or_two_translation_units(device, nvcc, tmp_path):
    write_models(tmp_path, [Case("first", 2, 16, "cubic"), Case("second", 2, 16, "cubic")])
    source, other = HERE / "network_divergence.cu", tmp_path / "other.cu"
    other.write_text(f'#define OTHER_UNIT\n#include "{source}"\n')
    whole, apart = device.pick(real=(BUILDS, ["native", "debug"]), simulated=(["native"], ["native"]))
    builds = [[*flags_of(device, build), source] for build in whole]
    builds += [[*flags_of(device, build), "-rdc=true", source, other] for build in apart]
    assert max(build_and_run(nvcc, tmp_path, builds)) < 0.02
