"""The simulator against host references. Beside a GPU, the cases that it must pass run on that too."""

import os
import subprocess
from pathlib import Path

import pytest
import toolkit

SOUND = ["arithmetic", "cooperation", "tensors", "graphs", "shapes"]


def build(prefix, nvcc, arch, folder):
    source = Path(__file__).parent / "simulator" / "cases.cu"
    flags = [arch, "--fmad=false", "-Xcompiler=-frounding-math"]
    toolkit.run([*prefix, nvcc, *flags, source, "-o", folder / "cases"])
    return folder / "cases"


@pytest.fixture(scope="module")
def run(simulate, nvcc, tmp_path_factory):
    program = build([simulate], nvcc, "-arch=compute_90", tmp_path_factory.mktemp("simulator"))

    def run_case(name, **settings):
        variables = {f"SIMULATOR_{key.upper()}": str(value) for key, value in settings.items()}
        return subprocess.run(
            [simulate, program, name],
            env=os.environ | variables,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )

    return run_case


def output(done):
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("shuffle", [0, 1])
@pytest.mark.parametrize("name", [*SOUND, "devices"])
def test_agrees_with_the_host(run, name, shuffle):
    assert output(run(name, devices=2, shuffle=shuffle)) == ""


def test_a_gpu_agrees_too(gpu, nvcc, tmp_path):
    program = build([], nvcc, gpu.arch, tmp_path)
    assert {name: toolkit.run([program, name]).stdout for name in SOUND} == dict.fromkeys(SOUND, "")


def test_printf(run):
    assert output(run("printing")) == "-3%  0.50 text 10000000000\n"


def test_time_is_repeatable_and_grows_with_work(run):
    times = output(run("streams"))
    brief, longer = map(float, times.split())
    assert 5 * brief < longer < 10 * brief
    assert output(run("streams")) == times


def test_races_show(run):
    assert output(run("races")).split() == [*"08", *"01234567"]
    orders = {tuple(output(run("races", shuffle=seed)).split()[2:]) for seed in (1, 2, 3)}
    assert len(orders) == 3
    assert all(sorted(order) == [*"01234567"] for order in orders)


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({"memory_mb": 1}, "MemoryAllocation"),
        ({"fail": "cudaFree,cudaMalloc"}, "MemoryAllocation"),
        ({"devices": 0}, "NoDevice"),
    ],
)
def test_allocations_fail_on_request(run, settings, error):
    assert output(run("allocates")) == ""
    done = run("allocates", trace=1, **settings)
    assert done.returncode == 1
    assert f"cudaMalloc: cudaError{error}" in done.stderr


@pytest.mark.parametrize(
    ("name", "error", "message"),
    [
        ("past-global", "IllegalAddress", "offset 40 in an allocation of 40"),
        ("past-shared", "IllegalAddress", "offset 128 in 128 bytes of shared memory"),
        ("past-local", "IllegalAddress", "bytes of local memory"),
        ("misaligned", "MisalignedAddress", "misaligned access of 8 bytes"),
        ("freed", "IllegalAddress", "use after free"),
        ("foreign", "IllegalAddress", "on another device"),
        ("host", "IllegalAddress", "out-of-bounds access"),
        ("unwritten", "Assert", "assertion `values[one]"),
        ("asserts", "Assert", "assertion `one == 2` failed"),
        ("hangs", "LaunchTimeout", "seems to hang"),
        ("unknown", "NotSupported", "unsupported instruction `pmevent`"),
        ("outside-mask", "IllegalInstruction", "not in their own mask"),
        ("deadlocks", "LaunchFailure", "lanes missing: 0xfffffffe"),
        ("half-warp", "LaunchFailure", "lanes missing: 0xffff0000"),
    ],
)
def test_catches(run, name, error, message):
    done = run(name, devices=2, step_limit=100_000)
    assert (done.returncode, done.stdout) == (0, f"cudaError{error}\n")
    assert message in done.stderr
