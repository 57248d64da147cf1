"""Each program of test/lit/shapes under --approx-control."""

import pytest
import toolkit
from shape_programs import FLAGS, SOURCES, check_audit


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)
def test_shape_is_audited(gpu, approxcc, tmp_path, source):
    flags = [
        gpu.arch,
        *FLAGS,
        "--approx-control",
        "-Werror",
        "all-warnings",
        f"--approx-store={tmp_path}/store",
    ]
    assert "warning" not in toolkit.run([approxcc, source, *flags, "-o", tmp_path / "program"]).stderr
    check_audit(tmp_path / "statistics.json", tmp_path / "program")
