"""A scratch copy of some sources with a store of its own, and approxcc's commands in it."""

import io
import json
import os
import shutil
import subprocess

import numpy as np
import toolkit


class Folder:
    def __init__(self, path, device, sources, flags=("--approx-force",)):
        self.path, self.flags = path, [device.quick_arch, *flags]
        shutil.copytree(sources, path, dirs_exist_ok=True)
        (path / ".approxcc").mkdir(exist_ok=True)

    def run(self, *command, status=0, **variables):
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.path,
            env=os.environ | {"SIMULATOR_SMS": "1"} | variables,
            capture_output=True,
            text=True,
            timeout=900,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def approxcc(self, *words, **options):
        return self.run(toolkit.approxcc_path(), *words, "--", *self.flags, **options)

    def build(self, *words, program="program", **options):
        return self.run(toolkit.approxcc_path(), *self.flags, *words, "-o", program, **options)

    def numbers(self, *arguments, program="program"):
        return np.loadtxt(io.StringIO(self.run(f"./{program}", *arguments).stdout))

    def regions(self, source):
        return json.loads(self.approxcc("regions", source, "--json").stdout)["regions"]

    def stored(self):
        """All that would be committed."""
        store = self.path / ".approxcc"
        return "".join(file.read_text() for file in [*store.glob("*.json"), *store.glob("tuning/*.json")])

    def edit(self, name, old, new):
        text = (self.path / name).read_text()
        assert old in text
        (self.path / name).write_text(text.replace(old, new))
