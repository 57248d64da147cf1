"""Builds and drives the programs of control/, with made-up models so that nothing has to be fitted."""

import dataclasses
import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import toolkit

CALL = np.dtype([("x", "<f4"), ("y", "<f4"), ("kind", "<f4")])
ANSWER = np.dtype([("blend", "<f4"), ("sum", "<f4"), ("rare", "<f4")])


def draw_calls(count, seed, x_high=1.0):
    random = np.random.default_rng(seed)
    calls = np.zeros(count, CALL)
    calls["x"], calls["y"] = random.uniform(0, x_high, count), random.uniform(-1, 1, count)
    calls["kind"] = random.choice([0, 2, 4], count)
    return calls


def exact_answers(calls):
    x, y, kind = (calls[name].astype(float) for name in CALL.names)
    return {
        "blend": 2 + x + 0.5 * y + 0.01 * x * y,
        "sum": 1 + x + 0.1 * x * x + kind,
        "rare": np.where(kind == 4, 3 - x * x, 0),
    }


def _model(domain, outputs, layers, doubt=None):
    readout = {"transform": "linear", "parameter": 0, "scale": 1, "low": None, "high": None, "classes": []}
    metrics = {"l2": 0.001, "p99_rel": 0.001, "each": 0.001}
    return {
        "domain": domain,
        "features": [
            {"input": index, "transform": "linear", "parameter": 0, "center": 0, "scale": 1}
            for index in range(len(domain))
        ],
        "activation": "relu",
        "precision": "half",
        "layers": [{"weights": weights, "biases": biases} for weights, biases in layers],
        "outputs": [readout | {"column": column} | output for column, output in enumerate(outputs)],
        "doubt": doubt,
        "exact_share": 0,
        "cost": 5,
        "held_out_samples": 1000,
        "errors": [{"output": output["name"], "metrics": metrics, "worst": []} for output in outputs],
    }


def blend_model(seed, center=2.0, x_high=1.0, width=16):
    """The linear part, and a small random network."""
    random = np.random.default_rng(seed)
    return _model(
        [{"input": "x", "low": 0, "high": x_high}, {"input": "y", "low": -1, "high": 1}],
        [{"name": "return", "center": center, "bypass": [1, 0.5]}],
        [
            (random.normal(size=(16, 2)).tolist(), random.normal(size=16).tolist()),
            (random.normal(scale=0.002, size=(1, 16)).tolist(), [0]),
        ],
    )


def split_model(region):
    """It knows three kinds, and doubts where x is over 7/8."""
    spans = {"x": {"low": 0, "high": 1}, "kind": {"low": 0, "high": 4, "values": [0, 2, 4]}}

    def row(**slopes):
        return [slopes.get(name, 0) for name in region["inputs"]]

    lines = {
        "sum": {"center": 0.99, "bypass": row(x=1.1, kind=1)},
        "answers[i].rare": {"center": 3.1, "bypass": row(x=-0.875)},
    }
    return _model(
        [{"input": name} | spans[name] for name in region["inputs"]],
        [{"name": name} | lines[name] for name in region["outputs"]],
        [([row(), row(), row(x=1)], [0, 0, 0])],
        doubt={"column": 2, "threshold": 0.875},
    )


@dataclasses.dataclass
class Outcome:
    answers: np.ndarray
    lines: list
    errors: str
    statistics: dict


class Project:
    def __init__(self, approxcc, device, folder, keeps_metrics=True):
        self.approxcc, self.device, self.folder = approxcc, device, folder
        shutil.copytree(Path(__file__).parent / "control", folder, dirs_exist_ok=True)
        for file in () if keeps_metrics else folder.glob("*.cuh"):
            file.write_text(re.sub(r"(metric|floor)\(.*?\)", "", file.read_text()))
        (folder / ".approxcc").mkdir()
        self.flags = [device.quick_arch, "--approx-force", "--approx-control"]
        # This creates the regions' files, and fits nothing.
        self.tool("-M", "-x", "cu", "kernels.cuh", *self.flags)
        listed = json.loads(self.command("regions", "kernels.cuh", "--json").stdout)["regions"]
        self.regions = {region["name"]: region for region in listed}
        self.store("split", split_model(self.regions["split"]))
        self.store("blend", blend_model(0))

    def tool(self, *arguments):
        return toolkit.run([self.approxcc, *arguments], cwd=self.folder)

    def command(self, *arguments):
        return self.tool(*arguments, "--", *self.flags)

    def store_file(self, name):
        return self.folder / self.regions[name]["store_file"]

    def store(self, name, model):
        variant = {"fingerprint": self.regions[name]["fingerprint"], "signature": name, "forced": True}
        variant |= {"outcome": "approximated", "reason": "", "choice": 0, "candidates": [model]}
        contents = {"version": 1, "source": self.regions[name]["file"], "region": name, "variants": [variant]}
        self.store_file(name).write_text(json.dumps(contents))

    def export(self, path, model):
        """Leaves the store as it was."""
        kept = self.store_file("blend").read_text()
        self.store("blend", model)
        self.command("export", "regions.cuh", "-o", path)
        self.store_file("blend").write_text(kept)

    def run(self, calls, steps, wrapper=(), **variables):
        """Variables go without their APPROXCC_. Statistics are read from s.json."""
        calls.tofile(self.folder / "calls")
        saved = self.folder / "s.json"
        saved.unlink(missing_ok=True)
        named = {
            name if name.startswith("SIMULATOR") else f"APPROXCC_{name}": str(value)
            for name, value in ({"DEFER_FROM": 1} | variables).items()
        }
        named["TSAN_OPTIONS"] = "suppressions=races.txt atexit_sleep_ms=0"
        command = [*wrapper, "./script", "calls", "answers", *steps.split()]
        done = toolkit.run(command, cwd=self.folder, env=os.environ | named)
        regions = json.loads(saved.read_text())["regions"] if saved.exists() else []
        answers = np.fromfile(self.folder / "answers", ANSWER)
        return Outcome(
            answers, done.stdout.splitlines(), done.stderr, {each["name"]: each for each in regions}
        )
