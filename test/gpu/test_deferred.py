"""Deferred launches, through the whole tool. deferred/main.cu checks each result against the host's."""

import collections
import os
import re
from pathlib import Path

import pytest
import toolkit

FOLDER = Path(__file__).parent / "deferred"
SOURCE = FOLDER / "main.cu"
PARTS = ["kernels", "aliases", "launches", "streams", "graph", "devices", "crowded"]
STRICT = ["-std=c++14", "-Werror", "all-warnings", "-Xcompiler", "-Wall,-Wextra,-Werror"]
VARIANTS = {
    "relocatable": ["-rdc=true"],
    "per_thread": ["-default-stream", "per-thread"],
    "controlled": ["--approx-control"],
}
DEFERRED_KERNELS = {
    *["plain", "volume", "throughHelpers", "throughMembers", "strided", "stridedImage"],
    *["statement", "twoRegions", "threeEach", "batched", "fixedBlock", "accumulates"],
}


class Workspace:
    def __init__(self, folder, device, approxcc):
        self.folder, self.device, self.approxcc = folder, device, approxcc
        self.environment = {
            **os.environ,
            "APPROXCC_STORE": str(folder / "store"),
            "APPROXCC_DEFER_FROM": "0",
            "SIMULATOR_SMS": "2",
            "SIMULATOR_DEVICES": "2",
            "SIMULATOR_SHUFFLE": "1",
            "SIMULATOR_TRACE": "1",
        }
        self.rows = device.pick(real=30011, simulated=12)
        self.tool("fit", SOURCE)
        self.program = self.build("plain", STRICT)

    def tool(self, *arguments):
        return toolkit.run([self.approxcc, *arguments], env=self.environment)

    def build(self, name, flags):
        done = self.tool(SOURCE, self.device.arch, "--approx-strict", *flags, "-o", self.folder / name)
        assert done.stderr == ""
        return self.folder / name

    def run(self, part, program=None, **variables):
        """Returns how often the simulator ran each kernel's first pass."""
        done = toolkit.run([program or self.program, part, self.rows], env=self.environment | variables)
        names = re.findall(r"kernel \w*?(\d\d)(approxcc_first_\w+)", done.stderr)
        return collections.Counter(name[len("approxcc_first_") : int(length)] for length, name in names)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory, device, approxcc):
    return Workspace(tmp_path_factory.mktemp("deferred"), device, approxcc)


@pytest.fixture
def simulated(workspace):
    if not workspace.device.is_simulated:
        pytest.skip("only the simulator tells which kernels ran")
    return workspace


@pytest.fixture(scope="module")
def variants(gpu, workspace):
    return dict(
        zip(VARIANTS, toolkit.in_parallel(lambda item: workspace.build(*item), VARIANTS.items()), strict=True)
    )


@pytest.mark.parametrize(
    ("part", "deferred"),
    [
        ("kernels", DEFERRED_KERNELS),
        ("aliases", set()),
        ("footprints", set()),
        ("launches", {"scaled", "plain", "strided"}),
        ("streams", {"plain"}),
        ("graph", {"plain"}),
        ("devices", {"plain"}),
    ],
)
def test_each_call_is_made_once(workspace, part, deferred):
    first_passes = workspace.run(part)
    if workspace.device.is_simulated:
        assert set(first_passes) == deferred


def test_crowded_launches_leave_out_their_passes_until_there_is_room(workspace):
    first_passes = workspace.run("crowded")
    if workspace.device.is_simulated:
        # Deferred are those up to the first report, each 32nd after it, and all after one that finds room.
        assert first_passes == {"plain": 3 + 1 + 14, "strided": 1 + 1 + 16, "twoRegions": 80}


def test_a_reset_gives_back_its_share_of_the_scratch(simulated):
    assert simulated.run("resets", APPROXCC_SCRATCH_MB="1") == {"plain": 24}


@pytest.mark.parametrize("part", ["kernels", "streams", "graph without scratch"])
def test_each_call_is_made_once_without_scratch(workspace, part):
    assert not workspace.run(part, APPROXCC_SCRATCH_MB="0")


@pytest.mark.parametrize("function", ["cudaEventCreateWithFlags", "cudaMemsetAsync"])
def test_a_failure_on_the_way_leaves_no_error(simulated, function):
    assert not simulated.run("streams", SIMULATOR_FAIL=function)


def test_a_small_launch_is_not_deferred(simulated):
    assert not simulated.run("streams", APPROXCC_DEFER_FROM="")


def test_a_malformed_setting_is_named(workspace):
    environment = workspace.environment | {"APPROXCC_SCRATCH_MB": "1G"}
    done = toolkit.run([workspace.program, "graph", workspace.rows], env=environment)
    assert done.stderr.count("APPROXCC_SCRATCH_MB is ignored, because '1G' is not a whole number") == 1


def test_the_rewritten_source_defers_under_nvcc_alone(workspace, nvcc):
    copy = workspace.folder / "copy"
    copy.mkdir()
    for file in FOLDER.iterdir():
        (copy / file.name).write_bytes(file.read_bytes())
    diff = toolkit.run(
        [workspace.approxcc, "rewrite", "--diff", SOURCE.name], env=workspace.environment, cwd=FOLDER
    )
    toolkit.run(["patch", "-p1"], input=diff.stdout, cwd=copy)
    toolkit.run(
        [
            nvcc,
            copy / SOURCE.name,
            workspace.device.arch,
            *STRICT,
            "-I",
            toolkit.RUNTIME,
            "-o",
            copy / "program",
        ]
    )
    workspace.run("launches", copy / "program")
    first_passes = workspace.run("kernels", copy / "program")
    if workspace.device.is_simulated:
        assert set(first_passes) == DEFERRED_KERNELS


def test_a_launch_stays_where_one_architecture_lacks_the_kernels(workspace):
    targets = [f"-gencode=arch=compute_{number},code=sm_{number}" for number in (80, 90)]
    output = workspace.folder / "architectures.o"
    done = workspace.tool("-c", FOLDER / "architectures.cu", *targets, "-o", output)
    assert re.search(r"architectures.cu:12:\d+: remark: this launch of 'roots' is not rewritten", done.stderr)
    assert b"approxcc_first" not in output.read_bytes()


def test_a_debug_build_is_not_deferred(workspace):
    done = workspace.tool("regions", "--json", FOLDER / "architectures.cu", "--", "-arch=sm_90", "-G")
    assert "nothing would be gained under -G" in done.stdout


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_way_of_compiling(workspace, variants, variant):
    for part in PARTS:
        workspace.run(part, variants[variant])


def test_deferred_launches_are_clean_under_the_sanitizers(workspace, sanitizer):
    # The launches that fail on purpose would count as errors.
    runs = [(tool, part) for tool in ("memcheck", "initcheck") for part in PARTS if part != "launches"]
    runs += [(tool, "kernels") for tool in ("racecheck", "synccheck")]

    def check(run):
        return toolkit.run_sanitized(run[0], [workspace.program, run[1], 100], env=workspace.environment)

    for done in toolkit.in_parallel(check, runs):
        assert re.search(r"ERROR SUMMARY: 0 errors|RACECHECK SUMMARY: 0 hazards", done.stdout)
