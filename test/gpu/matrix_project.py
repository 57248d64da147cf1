"""Profiles, builds and runs a source in matrix/."""

import json
import os
import shlex
import shutil
import tempfile
from pathlib import Path

import numpy as np
import toolkit
from matrix_cases import View

WARNINGS = ["-std=c++14", "-Werror", "all-warnings", "-Xcompiler", "-Wall,-Wextra,-Werror"]
TILES = ["128x128x32", "128x64x32", "64x128x32", "64x64x32", "64x64x64", "16x64x64"]
# The band of each precision's l2 error on normal operands.
BANDS = {"split": (0, 5e-6), "tf32": (1e-4, 5e-4), "fp16": (1e-4, 5e-4), "bf16": (1e-3, 4e-3)}


def relative_error(result, expected, axis=None):
    """l2, leaving out what a mask fills in. The scale keeps the squares of very small numbers."""
    kept = np.abs(expected) != np.float32(1e30)
    assert np.array_equal(result[~kept], expected[~kept])
    result, expected = (np.where(kept, one, 0) for one in (result, expected))
    scale = np.abs(expected).max(axis, keepdims=True)
    return np.sqrt((((result - expected) / scale) ** 2).sum(axis) / ((expected / scale) ** 2).sum(axis))


class Project:
    def __init__(self, approxcc, device, folder, name):
        self.approxcc, self.folder = approxcc, folder
        self.source = Path(__file__).parent / "matrix" / name
        self.store = folder / "store"
        self.flags = [device.arch, *WARNINGS, "--approx-force"]
        self.program = folder / "program"
        # For builds with many tiled kernels, whose machine code the simulator would not read.
        self.quick_flags = [device.quick_arch, *self.flags[1:]]
        self.hasty = device.hasty

    def command(self, *words, store=None):
        flags = [*self.quick_flags, *self.hasty] if words[0] == "profile" else self.flags
        flags = [*flags, f"--approx-store={store or self.store}"]
        return toolkit.run([self.approxcc, words[0], self.source, *words[1:], "--", *flags], timeout=900)

    def stage(self, case):
        """Writes the case's arrays. Returns the program's arguments, and the output's file."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        words = [case.kernel, *case.grid, *case.block]
        for argument in case.arguments:
            view = View(argument, 0) if isinstance(argument, np.ndarray) else argument
            if isinstance(view, View):
                view.array.tofile(folder / str(id(view.array)))
            words.append(
                f"{folder / str(id(view.array))}@{view.offset * view.array.itemsize}"
                if isinstance(view, View)
                else view
            )
        return [str(word) for word in words], folder / str(id(case.output))

    def run_command(self, cases):
        return " && ".join("{} " + shlex.join(self.stage(case)[0]) for case in cases)

    def profile(self, cases):
        return self.command("profile", "--run", self.run_command(cases))

    def build(self, setting=None, flags=None):
        """With a setting, or a dict of them by name, every region is made to use it, whatever its budget."""
        store, program = self.store, self.program
        if setting or flags:
            program = Path(tempfile.mkdtemp(dir=self.folder)) / "program"
        if setting:
            # As deep as the first, since a store names sources by their paths from itself.
            store = shutil.copytree(self.store, f"{program.parent}.store")
            for file in Path(store).glob("*.json"):
                contents = json.loads(file.read_text())
                choice = setting[contents["region"].split("::")[-1]] if isinstance(setting, dict) else setting
                for variant in contents["variants"]:
                    variant["matrix"]["choice"] = choice
                    for name in (choice.split()[0], f"packed_{choice.split()[0]}"):
                        variant["matrix"].get(name, {})["held_out_error"] = 0
                file.write_text(json.dumps(contents))
        done = toolkit.run(
            [self.approxcc, self.source, *(flags or self.flags), f"--approx-store={store}", "-o", program],
            timeout=900,
        )
        assert "does not compile" not in done.stderr
        return program

    def regions(self):
        return {
            region["name"]: region
            for region in json.loads(self.command("regions", "--json").stdout)["regions"]
        }

    def fit_of(self, region):
        return json.loads(Path(region["store_file"]).read_text())["variants"][0]["matrix"]

    def run(self, case, program=None, sanitizer=None, **variables):
        words, file = self.stage(case)
        command = [program or self.program, *words]
        if sanitizer:
            toolkit.run_sanitized(sanitizer, command)
        else:
            self.said = toolkit.run(command, env={**os.environ, "SIMULATOR_SHUFFLE": "1", **variables}).stderr
        return np.fromfile(file, case.output.dtype).reshape(case.output.shape).astype(np.float64)

    def error(self, case, **options):
        return relative_error(self.run(case, **options), case.expected)
