"""`approxcc suggest` with no run."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from harness.tools import approxcc_path
from programs.suite import BENCHMARKS
from studies import without_pragmas

KINDS = Path(__file__).with_name("kinds.cu")
READY = {
    "series": "function",
    "relax_loop": "loop",
    "decay_loop": "loop",
    "shade_block": "block",
    "twice_lambda": "lambda",
    "swing": "function",
    "multiply": "product",
}


def approxcc(folder, *words, status=0):
    done = subprocess.run([approxcc_path(), *words], cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done


def suggestions(folder, *words):
    return json.loads(approxcc(folder, "suggest", "--json", *words).stdout)["suggestions"]


def line_of(comment):
    (line,) = (
        n for n, text in enumerate(KINDS.read_text().splitlines(), 1) if text.endswith(f"// {comment}")
    )
    return line


@pytest.fixture(scope="module")
def kinds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    shutil.copy(KINDS, folder)
    found = suggestions(folder, KINDS.name)
    assert [(file.name, file.read_bytes()) for file in folder.iterdir()] == [(KINDS.name, KINDS.read_bytes())]
    return {each["name"]: each for each in found}


def test_each_kind_is_offered_once_and_in_its_place(kinds):
    ready = {name: (each["kind"], each["line"]) for name, each in kinds.items() if not each["blockers"]}
    assert ready == {name: (kind, line_of(name)) for name, kind in READY.items()}
    assert kinds["multiply"]["technique"] == "matrix"


def test_the_dearest_comes_first_and_blocked_code_last(kinds):
    assert (next(iter(kinds)), list(kinds)[-1]) == ("series", "noisy")


def test_blocked_code_has_every_cause(kinds):
    assert kinds["noisy"]["line"] == line_of("noisy")
    assert [cause["line"] for cause in kinds["noisy"]["blockers"]] == [
        line_of("first cause"),
        line_of("second cause"),
    ]


def test_a_cause_that_spares_an_instantiation_names_the_other(tmp_path):
    (tmp_path / "a.cu").write_text(
        "template <bool logs> __device__ float f(float x) {\n"
        '  for (int k = 0; k < 99; ++k) { x = cosf(x); if constexpr (logs) printf("%f", x); }\n'
        "  return x;\n}\n"
        "__global__ void k(float* v) { v[0] = f<false>(v[0]), v[1] = f<true>(v[1]); }\n"
    )
    (blocked,) = suggestions(tmp_path, "a.cu", "--", "-include", "cstdio")
    (cause,) = blocked["blockers"]
    assert [note["message"] for note in cause["notes"]] == ["only in f<true>(float)"]


def test_functors_go_by_their_classes(tmp_path):
    functor = (
        "struct {} {{\n  __device__ float operator()(float x) const {{\n"
        "    for (int k = 0; k < 99; ++k) x = {}(x);\n    return x;\n  }}\n}};\n"
    )
    (tmp_path / "a.cu").write_text(
        functor.format("Damp", "cosf")
        + functor.format("Swing", "sinf")
        + "__global__ void k(float* v) {\n  v[0] = Damp()(v[0]);\n  __syncthreads();\n"
        + "  v[1] = Swing()(v[1]);\n}\n"
    )
    pragmas = {each["name"]: each["pragma"] for each in suggestions(tmp_path, "a.cu")}
    assert set(pragmas) == {"Damp", "Swing"}
    assert all(f"name({name})" in pragma for name, pragma in pragmas.items())


def test_the_pragmas_are_accepted_when_they_are_pasted(kinds, tmp_path):
    lines = KINDS.read_text().splitlines()
    for each in sorted((kinds[name] for name in READY), key=lambda each: -each["line"]):
        if each["needs_braces"]:
            lines[each["line"] - 1 : each["last_line"]] = [
                "{",
                *lines[each["line"] - 1 : each["last_line"]],
                "}",
            ]
        lines.insert(each["line"] - 1, each["pragma"])
    (tmp_path / "a.cu").write_text("\n".join(lines))
    regions = json.loads(approxcc(tmp_path, "regions", "a.cu", "--json").stdout)["regions"]
    assert {each["name"]: each["state"] for each in regions} == dict.fromkeys([*READY, "marked"], "unfitted")


def test_a_file_saved_on_windows_with_other_hints_gives_the_same(kinds, tmp_path):
    (tmp_path / KINDS.name).write_bytes(b"\xef\xbb\xbf" + KINDS.read_bytes().replace(b"\n", b"\r\n"))
    assert suggestions(tmp_path, KINDS.name, "--", "-DUNROLLED") == list(kinds.values())


def test_a_header_of_two_sources_comes_once_from_a_database(tmp_path):
    (tmp_path / "f.cuh").write_text(
        "inline __device__ float f(float x) {\n  for (int k = 0; k < 99; ++k) x = cosf(x);\n  return x;\n}\n"
    )
    for name in "ab":
        (tmp_path / f"{name}.cu").write_text(
            f'#include "f.cuh"\n__global__ void {name}(float* v) {{ *v = f(*v); }}\n'
        )
    commands = [
        {"directory": str(tmp_path), "file": f"{name}.cu", "command": f"nvcc -c {name}.cu"} for name in "ab"
    ]
    (tmp_path / "compile_commands.json").write_text(json.dumps(commands))
    (only,) = suggestions(tmp_path, "-p", ".", "--error", "0.01%")
    assert (only["file"], only["line"], only["pragma"]) == ("f.cuh", 1, "#pragma approx error(0.01%)")


def test_a_function_counts_its_callees_in_other_files(tmp_path):
    loop = "for (int k = 0; k < 99; ++k) x = {}(x); return x;"
    for name, function in {"left": "cosf", "right": "sinf"}.items():
        (tmp_path / f"{name}.cu").write_text(
            f"__device__ float {name}(float x) {{ {loop.format(function)} }}\n"
        )
    (tmp_path / "a.cu").write_text(
        "__device__ float left(float), right(float);\n"
        "__device__ float both(float x) { return left(x) * right(x); }\n"
        "__global__ void k(float* v) { *v = both(*v); }\n"
    )
    found = suggestions(tmp_path, "a.cu", "left.cu", "right.cu", "--", "-rdc=true")
    assert [each["name"] for each in found] == ["both"]


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("int main() {}", "these files hold no device code"),
        ("__global__ void copy(float* a, float* b) { *a = *b; }", "does little arithmetic"),
        (
            "__device__ float f(float x) { return sinf(x); }\n__global__ void k(float* a) { *a = f(*a); }",
            "'f' (a.cu:1), and no gain",
        ),
        (
            "__device__ int f(int x, int m) { for (int k = 0; k < 99; ++k) x = x * x % m; return x; }\n"
            "__global__ void k(int* a) { *a = f(a[0], a[1]); }",
            "follow the bits of a whole number",
        ),
    ],
)
def test_nothing_is_worth_it_for_a_reason(tmp_path, code, reason):
    (tmp_path / "a.cu").write_text(code)
    printed = approxcc(tmp_path, "suggest", "a.cu").stdout
    assert printed.startswith("Nothing here is worth it: ")
    assert reason in printed


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["suggest"], 2, "name the CUDA sources"),
        (["suggest", "a.cu"], 1, "missing.h"),
        (["suggest", "a.cu", "--run", "./a.out"], 2, "write {} for it"),
        (["auto", "absent.cu", "--run", "{}"], 2, "auto needs --output PATH or --quality CMD"),
        (["auto", "a.cu", "--output", "-"], 2, "auto needs --run"),
    ],
)
def test_a_wrong_command_names_its_fault(tmp_path, words, status, message):
    (tmp_path / "a.cu").write_text('#include "missing.h"\n')
    assert message in approxcc(tmp_path, *words, status=status).stderr


def test_a_pointer_that_a_loop_casts_and_advances_ends_the_analysis(tmp_path):
    (tmp_path / "a.cu").write_text(
        "__device__ void f(float* p, int count, int pitch) {\n"
        "  for (int k = 0; k < count; ++k) { *p = cosf(*p); p = (float*)((char*)p + pitch); }\n}\n"
        "__global__ void k(float* v, int count, int pitch) { f(v + threadIdx.x, count, pitch); }\n"
    )
    (function,) = (each for each in suggestions(tmp_path, "a.cu") if each["kind"] == "function")
    assert function["blockers"]
    assert "'f'" in approxcc(tmp_path, "suggest", "a.cu").stdout


def test_a_large_file_is_cut_to_its_dearest_code(tmp_path):
    dearest = without_pragmas.FUNCTION.format(index="Dear", terms=5000).replace("= Dear", "= 0")
    kernel = "__global__ void last(float* v) { *v = fDear(v[1], v[2]); }\n"
    (tmp_path / "a.cu").write_text(without_pragmas.large_file(200) + dearest + kernel)
    found = json.loads(approxcc(tmp_path, "suggest", "a.cu", "--json").stdout)
    assert found["suggestions"][0]["name"] == "fDear"
    assert found["functions_left_out"] > 150


@pytest.mark.parametrize("name", ["put", "bilateral", "newton", "kinematics_iterative"])
def test_the_code_that_had_a_benchmarks_pragma_comes_first(tmp_path, name):
    bare, line = without_pragmas.stripped(next(each for each in BENCHMARKS if each.name == name), tmp_path)
    assert without_pragmas.first_suggestion(bare, "sm_90")["line"] == line


def test_a_few_dear_instructions_are_offered_only_where_no_load_hides_them(tmp_path):
    term = "float t = 1 / powf(x * x + y, p);\nsum += t;\n"
    head = "__global__ void k(const float* a, float* v, float p, int n) {\nconst int i = threadIdx.x;\n"
    (tmp_path / "looped.cu").write_text(
        head + "float x = v[i], sum = 0;\nfor (int j = 0; j < n; ++j) {\nconst float y = a[j];\n"
        f"{term}}}\nv[i] = sum;\n}}\n"
    )
    (tmp_path / "once.cu").write_text(
        head + f"float x = v[i], y = a[i], sum = v[i + n];\n{term}v[i] = sum;\n}}\n"
    )
    assert "by math, once 'approxcc tune'" in approxcc(tmp_path, "suggest", "looped.cu").stdout
    assert not suggestions(tmp_path, "once.cu")


def test_a_leaf_is_found_under_many_blocked_callers(tmp_path):
    text = "__device__ double f0(double x) { return pow(x, 1.3) * exp(-x) + log(x); }\n"
    for level in range(1, 61):
        text += f'__device__ double f{level}(double x) {{ printf("."); return 1 + f{level - 1}(x); }}\n'
    (tmp_path / "a.cu").write_text(text + "__global__ void k(double* v) { *v = f60(*v); }\n")
    assert suggestions(tmp_path, "a.cu")[0]["name"] == "f0"
