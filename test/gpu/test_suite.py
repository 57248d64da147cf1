"""The benchmark suite's programs, against their references and as approxcc sees them."""

import json

import pytest
import toolkit

import run
from harness.bench import Bench, Settings
from harness.tools import ROOT, TUNED_STORES
from programs import awkward, science, suite

BENCHMARKS = (*suite.BENCHMARKS, *science.BENCHMARKS)
# These cost less than a network, or than moving their data.
CHEAP = {"blackScholes", "solveCubic", "jointAngles", "intersect"}


def test_every_exact_program_agrees_with_its_reference(device, approxcc, tmp_path, capsys):
    status = run.main(
        [
            "suite",
            "science",
            "awkward",
            "--check",
            "--arch",
            device.arch.removeprefix("-arch="),
            "--work",
            str(tmp_path),
        ]
    )
    printed = capsys.readouterr()
    assert status == 0, printed.out + printed.err
    assert printed.out.count("differs from the reference") == len(BENCHMARKS) + len(awkward.BENCHMARKS) == 21


def test_every_region_is_accepted_and_can_be_deferred(approxcc, tmp_path):
    sources = dict.fromkeys(source for each in BENCHMARKS for source in each.sources)
    # As one file, which saves parsing the toolkit's headers for each.
    together = tmp_path / "together.cu"
    parts = (f'namespace {source.stem}_program {{\n#include "{source}"\n}}\n' for source in sources)
    together.write_text(f'#include "{ROOT}/benchmarks/harness/cuda/run.h"\n{"".join(parts)}')
    listing = toolkit.run(
        [approxcc, "regions", together, "--json", "--", "-arch=sm_90", f"--approx-store={tmp_path}"]
    )
    regions = json.loads(listing.stdout)["regions"]
    assert [obstacle for region in regions for obstacle in region["not_deferred"]] == []
    states = {region["name"]: region["state"] for region in regions}
    assert len(states) == len(sources)
    assert states == {name: "exact" if name in CHEAP else "unfitted" for name in states}


def test_tuned_programs_are_clean_under_the_sanitizer(gpu, sanitizer, approxcc, tmp_path, monkeypatch):
    monkeypatch.delenv("APPROXCC_TECHNIQUE")
    tuned = [each for each in BENCHMARKS if (TUNED_STORES / each.name).exists()]
    if not tuned:
        pytest.skip("nothing is tuned yet: run benchmarks/run.py")

    def check(benchmark):
        bench = Bench(benchmark, Settings(tmp_path, TUNED_STORES, "native", tiny=True, tuning_seconds=0))
        bench.prepare()
        program, store = bench.folder / "tuned", f"--approx-store={bench.store}"
        toolkit.run(
            [
                approxcc,
                *benchmark.sources,
                *benchmark.flags,
                gpu.arch,
                store,
                "--approx-strict",
                "-o",
                program,
            ]
        )
        arguments = [*benchmark.arguments(bench.measured_run("tuned")), "--calls", 100_003]
        toolkit.run_sanitized(
            "memcheck", [program, *arguments, *["--outside", 0.1] * (benchmark.name == "put")]
        )

    toolkit.in_parallel(check, tuned)
