"""A region's callees in other files, under -rdc."""

import json

import pytest

CALLER = """
__device__ double shape(double x);
#pragma approx range(x, 1, 2) technique(table)
__device__ double wave(double x) { return cos(x) + shape(x); }
__global__ void apply(double* x) { *x = wave(*x); }
"""
FLAGS = ["-arch=sm_90", "-rdc=true", "--approx-force"]


@pytest.fixture
def project(new_folder):
    folder = new_folder()
    folder.write("a.cu", CALLER)
    folder.write(
        "b.cu",
        "__device__ double base(double);\n__device__ double shape(double x) { return GAIN * base(x); }",
    )
    folder.write("c.cu", "__device__ double base(double x) { return 3 + exp(x); }")
    return folder


def refusal(project, *files):
    (region,) = (
        each for each in project.regions("a.cu", *files, "--", *FLAGS, "-DGAIN=2") if each["name"] == "wave"
    )
    return " ".join(cause["message"] for cause in region["causes"])


def test_the_database_gives_each_file_its_flags_and_an_edit_makes_the_model_stale(project):
    commands = [
        {"directory": str(project.path), "file": name, "command": f"nvcc -arch=sm_90 -dc {name} {macro}"}
        for name, macro in [("a.cu", "-DGAIN=100"), ("b.cu", "-DGAIN=2"), ("c.cu", "")]
    ]
    project.write("compile_commands.json", json.dumps(commands))
    assert "is approximated" in project.approxcc(*FLAGS, "-c", "a.cu", "-MD", "-MF", "a.d").stderr
    assert all(name in (project.path / "a.d").read_text() for name in ("b.cu", "c.cu"))
    project.write("calls.csv", "x\n1\n")
    printed = project.approxcc("eval", "a.cu", "-p", ".", "--input", "calls.csv", "--approx-force").stdout
    assert float(printed.splitlines()[1].split(",")[0]) == pytest.approx(0.5403023 + 2 * 5.7182818)

    # Nothing would build this object again after an edit to c.cu.
    assert "body is not visible" in project.approxcc(*FLAGS, "-c", "a.cu").stderr
    project.write("c.cu", "__device__ double base(double x) { return 4 + exp(x); }")
    assert project.regions("a.cu", "-p", ".", "--approx-force")[0]["state"] == "stale"


def test_a_callee_that_no_file_defines_is_named(project):
    assert "it calls 'base', whose body is not visible" in refusal(project, "b.cu")


@pytest.mark.parametrize(
    ("callee", "cause"),
    [
        (
            "__device__ double gain;\n__device__ double base(double x) { return gain * x; }",
            "'gain', which is declared after the region or in another file",
        ),
        (
            "#pragma approx\n__device__ double base(double x) { return exp(x); }",
            "remove one of the two pragmas",
        ),
        ("__device__ int n;\n__device__ double base(double x) { return x + atomicAdd(&n, 1); }", "atomic"),
    ],
)
def test_what_is_unsafe_in_the_other_file_is_refused(project, callee, cause):
    project.write("c.cu", callee)
    assert cause in refusal(project, "b.cu", "c.cu")


def test_two_definitions_are_refused(project):
    project.write("d.cu", "__device__ double base(double x) { return -x; }")
    assert "which both c.cu and d.cu define" in refusal(project, "b.cu", "c.cu", "d.cu")


def test_an_overload_that_only_the_caller_sees_does_not_change_the_callee(project):
    project.write("a.cu", "static __device__ double exp(int) { return 0; }" + CALLER)
    project.write("c.cu", "__device__ double base(double x) { return x + exp(2); }")
    assert "another meaning" in refusal(project, "b.cu", "c.cu")


def test_a_c_function_that_two_files_declare_differently_names_that_cause(project):
    project.write(
        "b.cu",
        'extern "C" __device__ double base(double*);\n__device__ double shape(double x) { return base(&x); }',
    )
    project.write("c.cu", 'extern "C" __device__ double base(const double* x) { return exp(*x); }')
    cause = "b.cu:1 declares as 'double (double *)', but c.cu:1 defines as 'double (const double *)'"
    assert cause in refusal(project, "b.cu", "c.cu")
    project.write("c.cu", 'extern "C" __device__ double base(double* x) { return exp(*x); }')
    assert refusal(project, "b.cu", "c.cu") == ""
