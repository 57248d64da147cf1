"""Runs approxcc, and writes the files that a GPU would. No time in them is real."""

import json
import os
import subprocess
from pathlib import Path

APPROXCC = os.environ.get("APPROXCC", Path(__file__).resolve().parents[2] / "build/bin/approxcc")
SOURCE = "<b>it's&amp;.cu"
MARKUP = '"><img src=x onerror=console.error(3)></title>{{title}}'


def approxcc(folder, *arguments, status=0):
    result = subprocess.run([APPROXCC, *arguments], cwd=folder, capture_output=True, text=True, check=False)
    assert result.returncode == status, result.stderr
    return result


def edit_variant(folder, change):
    """Applies `change` to what the store has for `wave`, and returns what it returns."""
    (path,) = (folder / ".approxcc").glob("*wave*.json")
    contents = json.loads(path.read_text())
    result = change(contents["variants"][0])
    path.write_text(json.dumps(contents))
    return result


def option(label, **members):
    plain = {"arithmetic": label, "schedule": "", "cost": 1, "error": 0, "exact_share": 0, "baseline_of": ""}
    return {"label": label} | plain | members


def trial(index, seconds, error, **members):
    return {"mix": [index], "ending": "measured", "failure": "", "times": [seconds], "error": error} | members


def tune(folder, **members):
    """Stores a choice that is 20 times as fast, with an error of 0.4% against 1%."""
    shared = {"gpu": "GPU " + MARKUP, "measure": "l2 of out.csv", "metric": "l2"}

    def choose(variant):
        model = variant["candidates"][variant["choice"]]
        figures = {"budget": 0.01, "error": 0.004, "speed_up": 20, "reason": "", "held_by_budget": False}
        variant["tuned"] = shared | figures | {"record": "all.json", "model": model}
        return "wave " + variant["fingerprint"]

    options = [option("exact"), option("small"), option("large", exact_share=0.02), option(MARKUP)]
    options += [option("warps", baseline_of="large"), option("broken")]
    region = {
        "key": edit_variant(folder, choose),
        "name": "wave",
        "budget": 0.03,
        "obstacle": "",
        "inner": [],
    }
    record = shared | {
        "version": 1,
        "command": "approxcc tune " + MARKUP,
        "clock": "kernels",
        "end_to_end": True,
        "margin": 0.9,
        "forced": False,
        "complete": True,
        "notes": [MARKUP],
        "selected": 1,
        "choices": [
            {"budget": 0.05, "trial": 1},
            {"budget": 0.01, "trial": 2},
            {"budget": 0.0001, "trial": 0},
        ],
        "fast_math": trial(0, 0.08, 1e-6),
        "trials": [
            trial(0, 0.1, 0),
            trial(1, 0.002, 0.04),
            trial(2, 0.005, 0.004, validation_error=0.0042),
            trial(3, 0.004, "inf"),
            trial(4, 0.01, 0.008),
            {"mix": [5], "ending": "crashed", "failure": MARKUP},
        ],
        "regions": [region | {"options": options}],
    }
    (folder / ".approxcc/tuning").mkdir(exist_ok=True)
    (folder / ".approxcc/tuning/all.json").write_text(json.dumps(record | members))


def store_matrix_fit(folder, source):
    """fp16 is chosen, with an error of 0.03% and 0.5% of its outputs computed again."""
    approxcc(folder, "-M", source)  # Creates the region's file.
    (region,) = json.loads(approxcc(folder, "regions", source, "--json").stdout)["regions"]
    errors = {"split": 1e-6, "tf32": 2e-4, "fp16": 3e-4, "bf16": 2e-3}
    fit = {
        name: {"choosing_error": 0, "held_out_error": error, "redone_share": 0.005}
        for name, error in errors.items()
    }
    work = {"launches": 1, "batches": 1, "rows": 1024, "columns": 1024, "terms": 1024, "outputs": 1 << 20}
    fit |= {"choice": "fp16 128x64x32", "workloads": [work], "checked": []}
    path = folder / region["store_file"]
    variant = {"fingerprint": region["fingerprint"], "signature": "", "matrix": fit}
    path.write_text(json.dumps(json.loads(path.read_text()) | {"variants": [variant]}))


def write_statistics(path, audited, error_norm, exact_norm, name="put"):
    """1,000 calls, of which 10 have too high a spot."""
    calls = {"network": 990, "outside": 10, "mixed_out": 0, "doubted": 0, "declined": 0, "audited": audited}
    spot = {"name": "spot", "low": 0.7, "high": 1.3, "below": 0, "above": 10, "other": 0}
    sums = dict.fromkeys(
        ["error_sum", "exact_sum", "relative_sum", "largest_relative", "largest_absolute"], 0
    )
    sums |= {"count": audited, "mismatches": audited, "error_norm": error_norm, "exact_norm": exact_norm}
    sums["histogram"] = [[0, 1], [700, audited - 2], [790, 1]] if audited else []
    region = {
        "name": name,
        "signature": "put(float)",
        "fingerprint": "1" * 16,
        "code": "2" * 16,
        "calls": calls,
    }
    region["inputs"] = [spot | {"least": 1.31, "greatest": 1.5}]
    region["outputs"] = [{"name": "return", "metric": "l2", "budget": 0.01} | sums]
    region |= {"audited_calls": [], "outside_calls": []}
    path.write_text(json.dumps({"version": 1, "regions": [region]}))
