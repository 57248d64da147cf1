"""Each program of test/lit/shapes against its exact build: fitted from its ranges, and from a profile."""

import os

import pytest
import shape_programs
import toolkit
from shape_programs import SOURCES, check_agreement, results_of

FLAGS = ["-arch=sm_90", *shape_programs.FLAGS]


@pytest.mark.parametrize("samples", ["ranges", "profile"])
@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)
def test_shape_agrees_with_its_exact_build(sanitizer, approxcc, tmp_path, source, samples):
    def tool(*arguments):
        return toolkit.run(
            [approxcc, *arguments], env={**os.environ, "APPROXCC_STORE": str(tmp_path / "store")}
        )

    tool(source, *FLAGS, "--approx-off", "-o", tmp_path / "exact")
    expected = results_of(tmp_path / "exact")
    if samples == "profile":
        tool("profile", source, "--run", f"{{}} > {tmp_path}/recorded.txt", "--", *FLAGS)
        assert (tmp_path / "recorded.txt").read_text() == toolkit.run([tmp_path / "exact"]).stdout
    tool("fit", source, "--", *FLAGS)
    tool(source, *FLAGS, "--approx-strict", "-o", tmp_path / "approximate")
    check_agreement(expected, results_of(tmp_path / "approximate"))
    toolkit.run_sanitized("memcheck", [tmp_path / "approximate"])
