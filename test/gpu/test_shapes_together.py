"""The programs of test/lit/shapes as one, which is quick enough to simulate."""

import os
import re

import pytest
import shape_programs
import toolkit
from shape_programs import FLAGS, check_agreement, check_audit, results_of

# That one has the call sites of statements.cu, with many more inputs.
SOURCES = [source for source in shape_programs.SOURCES if source.stem != "windows"]
WARNINGS = ["-Werror", "all-warnings", "-Xcompiler", "-Wall,-Wextra,-Werror"]
each_shape = pytest.mark.parametrize("shape", [source.stem for source in SOURCES])

# Thrust would be parsed in every pass of every build. test_shapes.py has the real one.
THRUST = """#pragma once
namespace thrust {
constexpr int device = 0;
template <class Function> __global__ void apply(const float* in, float* out, Function function) {
  out[threadNumber()] = function(in[threadNumber()]);
}
template <class Function> void transform(int, float* first, float* last, float* out, Function function) {
  apply<<<(last - first) / kBlock, kBlock>>>(first, out, function);
}
}
"""


def joined_source():
    """Its argument names the program to run. Each gets a namespace, and its `main` becomes `launchAll`."""
    # One of them defines short macros, which nothing may follow.
    ordered = sorted(SOURCES, key=lambda source: source.stem == "macros")
    headers = {name for source in SOURCES for name in re.findall(r"#include (<.*>)", source.read_text())}
    lines = [f'#include "{SOURCES[0].parent}/Inputs/program.h"']
    lines += [f"#include {name}" for name in [*sorted(headers), "<cstring>"]]
    lines += [f"namespace of_{source.stem} {{ void launchAll(int); }}" for source in ordered]
    lines += ["int main(int, char** words) {"]
    lines += [f'if (!std::strcmp(words[1], "{each.stem}")) of_{each.stem}::launchAll(1);' for each in ordered]
    lines += ["}", "#define main(...) undefined(); void launchAll([[maybe_unused]] int argc)"]
    lines += [f'namespace of_{source.stem} {{\n#include "{source}"\n}}' for source in ordered]
    return "\n".join([*lines, ""])


class Together:
    def __init__(self, approxcc, device, folder):
        self.approxcc, self.folder = approxcc, folder
        self.flags = [device.arch, *device.hasty, *FLAGS, f"-I{folder}"]
        (folder / "thrust").mkdir()
        (folder / "thrust/execution_policy.h").touch()
        (folder / "thrust/transform.h").write_text(THRUST)
        self.source = folder / "together.cu"
        self.source.write_text(joined_source())
        self.exact = self.build("exact", "--approx-off")
        runs = " && ".join(f"{{}} {source.stem} > {folder}/{source.stem}.txt" for source in SOURCES)
        self.tool("profile", self.source, "--run", runs, "--", *self.flags)
        self.tool("fit", self.source, "--", *self.flags)

    def tool(self, *arguments):
        environment = os.environ | {"APPROXCC_STORE": str(self.folder / "store")}
        return toolkit.run([self.approxcc, *arguments], env=environment, timeout=1800)

    def build(self, name, *flags):
        self.tool(self.source, *self.flags, *flags, "-o", self.folder / name)
        return self.folder / name


@pytest.fixture(scope="module")
def together(approxcc, device, tmp_path_factory):
    return Together(approxcc, device, tmp_path_factory.mktemp("shapes"))


@pytest.fixture(scope="module")
def approximate(together):
    return together.build("approximate", "--approx-strict", *WARNINGS)


@pytest.fixture(scope="module")
def controlled(together):
    return together.build("controlled", "--approx-strict", "--approx-control")


@each_shape
def test_recording_changes_no_result(together, shape):
    assert (together.folder / f"{shape}.txt").read_text() == toolkit.run([together.exact, shape]).stdout


def test_each_region_compiles_for_the_cpu(together):
    """With a recording at hand, a fit would go on without that."""
    sources = list(together.folder.glob("store/cache/samplers/*.cpp"))
    assert len(sources) >= 30
    assert [source.name for source in sources if not source.with_suffix("").exists()] == []


@each_shape
def test_networks_fitted_to_the_recording_agree_with_the_exact_build(together, approximate, shape):
    check_agreement(results_of(together.exact, shape), results_of(approximate, shape))


@toolkit.wide
@each_shape
def test_controlled_networks_agree_and_are_audited(together, controlled, shape, tmp_path):
    check_agreement(results_of(together.exact, shape), results_of(controlled, shape))
    check_audit(tmp_path / "statistics.json", controlled, shape)
