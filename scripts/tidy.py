"""Runs clang-tidy on every C++ source of the build.

Loading the headers is most of a run's time, so sources of a folder whose private names differ are checked
joined into one. A group that fails, by a finding or by a clash that was not foreseen, is checked in halves.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(__file__).resolve().parents[1] / "build"
GROUP_SIZE = 16
# clang-format starts each declaration of a namespace in the first column. Its name is the word before these.
DECLARED = re.compile(r"^(?!namespace|using namespace|TEST)[A-Za-z\[].*?(\w+) ?(?:[(={;\[]|: )", re.MULTILINE)
PRIVATE = re.compile(r"^namespace \{$.*?^\} // namespace$", re.MULTILINE | re.DOTALL)

Flags = tuple[str, ...]


def joinable(sources: list[Path]) -> list[list[Path]]:
    """Groups in which no two sources declare the same private name."""
    found: list[tuple[list[Path], set[str]]] = []
    for source in sorted(sources):
        names = set(DECLARED.findall("\n".join(PRIVATE.findall(source.read_text()))))
        for group, taken in found:
            if len(group) < GROUP_SIZE and not names & taken:
                group.append(source)
                taken |= names
                break
        else:
            found.append(([source], names))
    return [group for group, _ in found]


def groups() -> list[tuple[list[Path], Flags]]:
    alike = defaultdict(list)
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        source, words = Path(entry["file"]), shlex.split(entry["command"])
        if not source.is_relative_to(BUILD):
            alike[source.parent, tuple(words[1 : words.index("-o")])].append(source)
    found = [(group, flags) for (_, flags), sources in alike.items() for group in joinable(sources)]
    return sorted(found, key=lambda pair: -len(pair[0]))


def findings(source: Path, flags: Flags) -> str:
    command = ["clang-tidy-22", "--quiet", str(source), "--", *flags]
    done = subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=False)
    return f"{source}:\n{done.stdout}{done.stderr}" if done.returncode else ""


def check(sources: list[Path], flags: Flags) -> str:
    if len(sources) == 1:
        return findings(sources[0], flags)
    # Beside the sources for their .clang-tidy, and with a suffix that the build does not collect.
    with tempfile.NamedTemporaryFile("w", suffix=".cc", dir=sources[0].parent) as joined:
        print(*(source.read_text() for source in sources), sep="\n", file=joined, flush=True)
        if not findings(Path(joined.name), flags):
            return ""
    half = len(sources) // 2
    return check(sources[:half], flags) + check(sources[half:], flags)


def main() -> int:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        found = "".join(pool.map(lambda group: check(*group), groups()))
    print(found, end="")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
