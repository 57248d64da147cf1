"""Runs clang-tidy on every C++ source of the build.

Loading the headers is most of a run's time, so a folder's sources are first checked joined into one. Only a
group that fails, by a finding or because two of its private names clash, is checked again file by file.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(__file__).resolve().parents[1] / "build"
GROUP_SIZE = 5

Flags = tuple[str, ...]


def groups() -> list[tuple[list[Path], Flags]]:
    alike = defaultdict(list)
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        source, words = Path(entry["file"]), shlex.split(entry["command"])
        if not source.is_relative_to(BUILD):
            alike[source.parent, tuple(words[1 : words.index("-o")])].append(source)
    return [
        (sorted(sources)[start : start + GROUP_SIZE], flags)
        for (_, flags), sources in alike.items()
        for start in range(0, len(sources), GROUP_SIZE)
    ]


def findings(source: Path, flags: Flags) -> str:
    command = ["clang-tidy-22", "--quiet", str(source), "--", *flags]
    done = subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=False)
    return f"{source}:\n{done.stdout}{done.stderr}" if done.returncode else ""


def check(sources: list[Path], flags: Flags) -> str:
    if len(sources) > 1:
        # Beside the sources for their .clang-tidy, and with a suffix that the build does not collect.
        with tempfile.NamedTemporaryFile("w", suffix=".cc", dir=sources[0].parent) as joined:
            print(*(source.read_text() for source in sources), sep="\n", file=joined, flush=True)
            if not findings(Path(joined.name), flags):
                return ""
    return "".join(findings(source, flags) for source in sources)


def main() -> int:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        found = "".join(pool.map(lambda group: check(*group), groups()))
    print(found, end="")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
