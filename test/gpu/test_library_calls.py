"""A pragma before a product of cuBLAS. Results are compared with NumPy's, and no other memory may change."""

import dataclasses
import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
import toolkit
import trials
from folder import Folder
from matrix_project import BANDS, WARNINGS

SOURCES = Path(__file__).with_name("library_calls")
BUDGET = 1e-3
# The bands of the l2 error on normal operands.
EXACT, FP16 = (0, 2e-6), (5e-5, 5e-4)
LAYER, TEMPLATE, ANY_TYPE, OLDER, LAMBDA, CHECKED = range(6)
SUCCESS, NOT_INITIALIZED, INVALID_VALUE = 0, 1, 7


@dataclasses.dataclass
class Job:
    """One call. Each matrix is a view of `memory`, of shape (batches, rows, columns) as it is stored."""

    m: int = 37
    n: int = 21
    k: int = 40
    batches: int = 1
    transa: int = 0
    transb: int = 0
    alpha: float = 1.5
    beta: float = -0.5
    real: type = np.float32
    padding: int = 3
    options: dict = dataclasses.field(default_factory=dict)

    def __post_init__(self):
        self.shapes = {
            "a": (self.k, self.m) if self.transa else (self.m, self.k),
            "b": (self.n, self.k) if self.transb else (self.k, self.n),
            "c": (self.m, self.n),
        }
        self.places, end = {}, 4
        for name, (rows, columns) in self.shapes.items():
            leading = max(rows + self.padding, 1)
            self.places[name] = (end, leading, leading * columns + 4)
            end += self.batches * (leading * columns + 4)
        self.memory = np.random.default_rng(1).normal(size=end).astype(self.real)
        self.memory[:2] = self.alpha, self.beta

    def view(self, name, memory=None):
        first, leading, stride = self.places[name]
        steps = np.array([stride, 1, leading]) * self.memory.itemsize
        memory = self.memory if memory is None else memory
        return np.lib.stride_tricks.as_strided(memory[first:], (self.batches, *self.shapes[name]), steps)

    def expected(self):
        a, b, c = (self.view(name).astype(np.float64) for name in "abc")
        product = (a.swapaxes(1, 2) if self.transa else a) @ (b.swapaxes(1, 2) if self.transb else b)
        return (self.alpha * product if self.alpha else 0) + (self.beta * c if self.beta else 0)

    def words(self, file):
        self.memory.tofile(file)
        size = self.memory.itemsize
        values = {name: getattr(self, name) for name in ("m", "n", "k", "batches", "transa", "transb")}
        values |= {"alpha": 0, "beta": size, "bytes": size}
        for name, (first, leading, stride) in self.places.items():
            values |= {name: first * size, f"ld{name}": leading, f"stride{name.upper()}": stride}
        return [
            str(file),
            f"{file}.out",
            *(f"{name}={int(value)}" for name, value in (values | self.options).items()),
        ]


class Project(Folder):
    def __init__(self, path, device):
        super().__init__(path, device, SOURCES, [*WARNINGS, "-lcublas"])
        self.device = device
        # The simulator would not read machine code.
        self.flags[0] = device.pick(real=device.arch, simulated="-arch=compute_90")

    def command(self, job, name="job"):
        return "{} " + shlex.join(job.words(self.path / name))

    def call(self, job):
        """Returns the call's status, and the memory after it."""
        done = self.run("./forms", *job.words(self.path / "job"), SIMULATOR_SHUFFLE="1")
        # cuBLAS itself prints a line about an argument that it rejects.
        return int(done.stdout.splitlines()[-1]), np.fromfile(self.path / "job.out", job.real)

    def error(self, job):
        status, memory = self.call(job)
        found, expected = job.view("c", memory).copy(), job.expected()
        job.view("c", memory)[:] = job.view("c")
        assert status == SUCCESS and np.array_equal(memory, job.memory, equal_nan=True)
        return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def within(band, error):
    return band[0] <= error < band[1]


def large_job(device, **more):
    side = device.pick(real=4096, simulated=64)
    return Job(side, side, side, beta=0, padding=0, **more)


@pytest.fixture(scope="module")
def layer(device, approxcc, nvcc, tmp_path_factory):
    """layer.cu, profiled and fitted."""
    toolkit.require_cublas()
    project = Project(tmp_path_factory.mktemp("layer"), device)
    project.approxcc("profile", "layer.cu", "--run", project.command(large_job(device)))
    project.profiled = np.fromfile(project.path / "job.out", np.float32)
    project.fitting = project.approxcc("fit", "layer.cu")
    (file,) = (project.path / ".approxcc").glob("layer.h.*.json")
    (project.variant,) = json.loads(file.read_text())["variants"]
    project.fit = project.variant["matrix"]
    return project


def build_in_fp16(project, source, is_served):
    """The served regions get the layer's measurements, since a profile of them all is slow to compile."""
    # Where the profile saw a gain, even a forced build leaves smaller calls to cuBLAS.
    unbeaten = [work | {"exact_us": 1} for work in project.fit["workloads"]]
    project.run(toolkit.approxcc_path(), *project.flags, "-M", source)
    for region in project.regions(source):
        file = project.path / region["store_file"]
        contents = json.loads(file.read_text())
        variant = {"fingerprint": region["fingerprint"], "signature": region["signature"]}
        choice = "fp16 16x64x64 packed" if region["name"] == "layer" else "fp16 16x64x64"
        served = {"matrix": project.fit | {"choice": choice, "workloads": unbeaten}}
        others = [each for each in contents["variants"] if each["fingerprint"] != region["fingerprint"]]
        contents["variants"] = [
            *others,
            variant | (served if is_served(region) else {"outcome": "unlaunched"}),
        ]
        file.write_text(json.dumps(contents))
    assert "warning" not in project.build(source, "--approx-force", program="forms").stderr


@pytest.fixture(scope="module")
def forms(layer):
    """Between them, the served regions have each pair of transposes in fp32."""
    cases = (
        "checked(const Job &) as fp32 A^T B^T",
        "ofAnyType(const Job &) as fp32 A B",
        "Solver<CUBLAS_OP_T>",
    )
    build_in_fp16(
        layer,
        "forms.cu",
        lambda region: (
            region["name"] in ("layer", "older", "multiply") or region["signature"].startswith(cases)
        ),
    )
    return layer


def test_a_profile_gets_cublass_own_result(layer):
    job = large_job(layer.device)
    assert np.abs(job.view("c", layer.profiled) - job.expected()).max() < 1e-5 * np.abs(job.expected()).max()


def test_the_budget_chooses_among_the_precisions(layer):
    errors = {name: layer.fit[name]["held_out_error"] for name in BANDS}
    assert all(within(BANDS[name], error) for name, error in errors.items())
    assert errors[layer.fit["choice"].split()[0]] < BUDGET < errors["bf16"]


def test_only_a_call_that_gains_is_approximated(layer):
    """The simulator's cuBLAS is not beaten at its size, unless the time that it takes to load is counted."""
    assert ("no gain is expected" in layer.fitting.stderr) == layer.device.is_simulated


def test_suggest_times_a_call_that_has_no_pragma(device, approxcc, nvcc, tmp_path):
    toolkit.require_cublas()
    project = Project(tmp_path, device)
    header = tmp_path / "layer.h"
    header.write_text(re.sub(r"#pragma approx.*\n", "", header.read_text()))
    done = project.approxcc("suggest", "layer.cu", "--json", "--run", project.command(large_job(device)))
    (call,) = json.loads(done.stdout)["suggestions"]
    assert (call["kind"], call["share"]) == ("call", 1)


def test_the_error_is_as_reported(forms):
    assert forms.error(large_job(forms.device)) == pytest.approx(forms.fit["fp16"]["held_out_error"], rel=0.1)


def test_sums_that_cancel_keep_the_budget_though_the_profile_had_none(forms):
    job = Job(64, 64, 64, beta=0)
    job.view("a")[:] -= job.view("a").mean(2, keepdims=True)
    job.view("b")[:] += 100
    assert forms.error(job) < BUDGET


@pytest.mark.parametrize(("m", "n"), [(64, 32), (33, 17), (1, 1)])
@pytest.mark.parametrize("packs", ["0", "1"])
def test_so_does_a_residual(forms, monkeypatch, packs, m, n):
    monkeypatch.setenv("APPROXCC_PACK", packs)
    job = Job(m, n, alpha=-2, beta=0)
    job.view("c")[:] = job.view("c") / 100 - job.expected()
    job.beta = job.memory[1] = 1
    assert forms.error(job) < BUDGET


def test_a_call_can_be_packed(forms, monkeypatch):
    monkeypatch.setenv("APPROXCC_PACK", "1")
    job = Job()
    assert within(FP16, forms.error(job))
    traced = forms.run("./forms", *job.words(forms.path / "job"), SIMULATOR_TRACE="1")
    assert not forms.device.is_simulated or "cublasLtMatmul" in traced.stderr


def test_operands_beyond_fp16_keep_the_budget(forms):
    job = Job(beta=0)
    job.view("a")[:] *= 1e9
    job.view("b")[:] *= 1e-12
    assert within(FP16, forms.error(job))


def test_a_trials_clock_sees_the_exact_call_but_not_its_loading(layer):
    layer.build("layer.cu", program="timed", **trials.variables(layer.path, trials.TIME))
    (layer.path / "times").mkdir()
    layer.run("./timed", *large_job(layer.device).words(layer.path / "job"), APPROXCC_RECORD_FOLDER="times")
    (times,) = (layer.path / "times").glob("time-*")
    nanoseconds, timed, *_ = map(int, times.read_text().splitlines()[0].split())
    assert timed == 1 and nanoseconds / 1000 == pytest.approx(layer.fit["workloads"][0]["exact_us"], rel=0.5)


@pytest.mark.parametrize("sizes", [{}, {"m": 68, "n": 24, "padding": 4}], ids=["odd", "aligned"])
@pytest.mark.parametrize(
    ("form", "arguments", "band"),
    [
        (LAYER, {}, FP16),
        (OLDER, {"transa": 1}, FP16),
        (LAMBDA, {"transb": 1}, FP16),
        (CHECKED, {"transa": 1, "transb": 1}, FP16),
        (CHECKED, {"transa": 2, "transb": 2}, FP16),
        (CHECKED, {"transa": 1}, EXACT),
        (CHECKED, {"transb": 1}, EXACT),
        (ANY_TYPE, {"batches": 2}, FP16),
        (ANY_TYPE, {"batches": 2, "real": np.float64}, EXACT),
        (TEMPLATE, {"batches": 3, "real": np.float64, "transa": 1, "transb": 1}, FP16),
        (TEMPLATE, {"batches": 3, "real": np.float64, "transb": 1}, EXACT),
    ],
    ids=str,
)
def test_each_call_takes_its_own_cases_setting(forms, form, arguments, band, sizes):
    assert within(band, forms.error(Job(**arguments, **sizes, options={"form": form})))


@pytest.mark.parametrize("option", ["onDevice", "inDefaultStream", "isCaptured"])
def test_the_handles_modes(forms, option):
    assert within(FP16, forms.error(Job(options={option: True})))


@pytest.mark.parametrize("on_device", [False, True])
def test_a_factor_of_zero_keeps_out_a_nan(forms, on_device):
    job = Job(beta=0, options={"onDevice": on_device})
    job.view("c")[:] = np.nan
    assert within(FP16, forms.error(job))
    job = Job(alpha=0, options={"onDevice": on_device})
    job.view("a")[:] = np.nan
    assert within(EXACT, forms.error(job))


@pytest.mark.parametrize("form", [LAYER, ANY_TYPE])
def test_pedantic_arithmetic_stays(forms, form):
    assert within(EXACT, forms.error(Job(options={"form": form, "isPedantic": True})))


def test_no_terms_only_scale_the_output(forms):
    assert within(EXACT, forms.error(Job(k=0)))


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ({"m": 0}, SUCCESS),
        ({"batches": 0, "form": ANY_TYPE}, SUCCESS),
        ({"n": -1}, INVALID_VALUE),
        ({"lda": 36}, INVALID_VALUE),
        ({"ldb": 39}, INVALID_VALUE),
        ({"ldc": 36}, INVALID_VALUE),
        ({"transa": 7, "transb": 1, "lda": 40, "form": CHECKED}, INVALID_VALUE),
        ({"hasNoHandle": True}, NOT_INITIALIZED),
    ],
    ids=str,
)
def test_what_cublas_rejects_or_skips_keeps_its_status(forms, options, status):
    job = Job(options=options)
    found, memory = forms.call(job)
    assert found == status and np.array_equal(memory, job.memory)


def test_blocks_of_one_matrix_are_served_if_they_are_apart(forms):
    job = Job(16, 16, 16, padding=16)
    job.places = {"a": (20, 32, 0), "b": (4 + 16 * 32, 32, 0), "c": (20 + 16 * 32, 32, 0)}
    assert within(FP16, forms.error(job))


def test_batches_may_share_columns_and_an_operand(forms):
    job = Job(8, 21, 40, batches=3, padding=16, options={"form": ANY_TYPE})
    job.places |= {"a": (*job.places["a"][:2], 0), "c": (job.places["c"][0], 24, 8)}
    assert within(FP16, forms.error(job))


def test_an_output_that_overlaps_an_operand_goes_to_cublas(forms):
    """B's last element is C's first. It counts for nothing, so that cuBLAS's result is defined."""
    job = Job(beta=0, padding=0)
    job.places["c"] = (job.places["b"][0] + job.k * job.n - 1, job.m, 0)
    job.view("a")[:, :, -1] = 0
    assert within(EXACT, forms.error(job))


def test_sixteen_bits_that_a_run_chooses_go_to_cublas(forms):
    one = 0x3F80  # In bf16.
    job = Job(real=np.uint16, alpha=0, beta=0, options={"form": ANY_TYPE, "beta": 4})
    job.memory[:] = one
    job.memory[:4].view(np.float32)[:] = 1 / job.k, 0
    job.view("c")[:] = 0
    status, memory = forms.call(job)
    assert status == SUCCESS and (job.view("c", memory) == one).all()
