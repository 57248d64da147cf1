"""A copy of the project in tune/, and approxcc's commands on it."""

import json
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import toolkit

SOURCES = Path(__file__).parent / "tune"
PRINTED = ("--output", "-", "--ignore", "^took")


class Project:
    def __init__(self, folder, device, like=None):
        """With `like`, it starts with that project's fits, and so makes none."""
        self.folder, self.device = folder, device
        shutil.copytree(SOURCES, folder, dirs_exist_ok=True)
        (folder / ".approxcc").mkdir()
        if like:
            shutil.copytree(like.folder / ".approxcc/cache/fits", folder / ".approxcc/cache/fits")
        self.count = device.pick(real=1 << 22, simulated=512)
        # One multiprocessor is as busy with a few blocks as a GPU is with many.
        self.environment = {"SIMULATOR_SMS": "1", "NVCC": str(toolkit.approxcc_path()), "ARCH": device.arch}

    def command(self, program="{}", seed=1):
        return f"{program} {self.count} {seed}"

    def start(self, *command, **variables):
        return subprocess.Popen(
            [str(word) for word in command],
            cwd=self.folder,
            env=os.environ | self.environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *command, status=0, **variables):
        process = self.start(*command, **variables)
        stdout, stderr = process.communicate(timeout=900)
        assert process.returncode == status, stdout + stderr
        # pytest shows it beside a failure, so the trials can explain a wrong choice.
        print(stderr, file=sys.stderr)
        return subprocess.CompletedProcess(command, status, stdout, stderr)

    def words(self, subcommand, *arguments, flags=()):
        flags = flags if "-p" in arguments else [self.device.arch, *flags]
        return [toolkit.approxcc_path(), subcommand, "drift.cu", *arguments, "--", *flags]

    def approxcc(self, subcommand, *arguments, flags=(), **options):
        return self.run(*self.words(subcommand, *arguments, flags=flags), **options)

    def tune(self, *arguments, **options):
        return json.loads(self.approxcc("tune", "--json", *arguments, **options).stdout)

    def region(self, *arguments, **options):
        return json.loads(self.approxcc("regions", "--json", *arguments, **options).stdout)["regions"][0]

    def error_of(self, program, seed=1):
        return max(map(abs, self.errors_of(program, seed)))

    def errors_of(self, program, seed=1):
        """The relative errors of what a program prints, against the recurrence in double precision."""
        printed = [float(line) for line in self.run(program, self.count, seed).stdout.splitlines()[:-1]]
        places = [i * (self.count // 200) for i in range(len(printed))]
        exact = [drift(1 + (i + 1) * (2 * seed + 1) * 40503 % 65536 / 65536) for i in places]
        return [found / wanted - 1 for found, wanted in zip(printed, exact, strict=True)]


def drift(position):
    for _ in range(200):
        position += 1e-4 * math.sin(position)
    return position
