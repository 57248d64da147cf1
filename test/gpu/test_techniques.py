"""Tables and copies in cheaper arithmetic, against NumPy, and the choice among the techniques."""

import io
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import toolkit
from folder import Folder
from scipy import special

from programs.references import each_error, error

SOURCES = Path(__file__).parent / "techniques"
WIDTH = 5
TAPS = np.array([0.1, 0.2, 0.4, 0.2, 0.1])


def draw(*ranges, count=2048, seed=0):
    random = np.random.default_rng(seed)
    return np.array([random.uniform(low, high, count) for low, high in ranges])


def in_float(calls):
    return calls.astype(np.float32).astype(float)


def ripple(x):
    return [np.log(x) + sum((2 + x) ** (-0.3 * k) for k in range(1, 11)) * np.sin(x * x / 200)]


def rough(x, n, is_mirrored):
    return [(1 - 2 * is_mirrored) / (x - float(np.float32(1.3))) + n, np.abs(x + 0.7) + np.where(x < 0, 1, 3)]


def blend(*window):
    parts = [tap * value for tap, value in zip(TAPS, reversed(window), strict=True)]
    growth = 1 + parts[3] / 8
    low = (1 + np.exp(-parts[0])) * growth + np.exp(-parts[4]) + TAPS.sum()
    return [low, (1 + np.sqrt(parts[1]) + np.sqrt(parts[2])) * growth]


def soften(a, b, c):
    return [(a + np.exp(-((a - b) ** 2)) * b + c) / (2 + np.exp(-((a - b) ** 2)))]


def contrast(*places):
    x1, y1, x2, y2 = (np.log1p((each / 100) ** 2.2) for each in places)
    return [np.sqrt((x1 - x2) ** 2 + 3 * (y1 - y2) ** 2 - (x1 - x2) * (y1 - y2))]


def rough_calls(count):
    x, n, flag = draw((-2, 2), (0.5, 20.5), (0, 1), count=count)
    x[:6] = -1e-30, -1e-9, 0, 1e-9, 1.3000001, -0.7
    return np.array([in_float(x), np.rint(n), np.rint(flag)])


def close_points(count, seed=1):
    x, y, dx, dy = draw((30, 200), (30, 200), (-3, 3), (-3, 3), count=count, seed=seed)
    return in_float(np.array([x, y, x + dx, y + dy]))


# The technique, the budget, the calls and the reference.
CASES = {
    "ripple": ("table", 1e-10, lambda n: np.exp(draw(np.log([0.001, 100]), count=n)), ripple),
    "rough": ("table", 1e-5, rough_calls, rough),
    "gentle": ("table", 1e-10, lambda n: draw((1, 2), count=n), lambda x: [np.log1p(x) + np.sin(x)]),
    "slope": (
        "math",
        1e-5,
        lambda n: draw((1, 2), (1e-6, 1e-4), count=n),
        lambda x, gap: [np.exp(-x) * (2 * x + gap) + np.log1p(x) * np.cos(x / 4)],
    ),
    "extreme": (
        "math",
        1e-4,
        lambda n: draw((-87.36, 88.04), (1, 2), count=n),
        lambda x, y: [np.exp(x / 2) * np.sqrt(y) * np.log(2 + y)],
    ),
    "settle": ("math", 1e-5, lambda n: np.minimum(draw((0, 1.01), count=n), 1), lambda x: [np.cbrt(2 + x)]),
    "blend": ("math", 1e-5, lambda n: draw(*[(0.5, 3)] * 5, count=n), blend),
    "contrast": ("network", 0.01, close_points, contrast),
}


class Program(Folder):
    def run(self, *command, **variables):
        return super().run(*command, **{"APPROXCC_TECHNIQUE": ""} | variables)

    def arguments(self, name, calls):
        np.savetxt(
            self.path / f"{name}.txt", np.vstack([calls, np.zeros((WIDTH - len(calls), calls.shape[1]))]).T
        )
        return name, f"{name}.txt"

    def results(self, name, calls, program="program", **variables):
        return np.loadtxt(
            io.StringIO(self.run(f"./{program}", *self.arguments(name, calls), **variables).stdout)
        ).T

    def evaluated(self, name, calls):
        np.savetxt(
            self.path / "calls.csv",
            calls.T,
            delimiter=",",
            header=",".join(self.found[name]["inputs"]),
            comments="",
        )
        lines = self.approxcc(
            "eval", "program.cu", "--region", name, "--input", "calls.csv"
        ).stdout.splitlines()
        *values, paths = zip(*(line.split(",") for line in lines[1:]), strict=True)
        return np.array(values, float), np.array(paths)

    def copy(self, path):
        other = Program.__new__(Program)
        other.__dict__ = self.__dict__ | {"path": shutil.copytree(self.path, path / "copy")}
        return other

    def store_file(self, name):
        (file,) = self.path.glob(f".approxcc/*.{name}.*.json")
        return file


@pytest.fixture(scope="module")
def program(tmp_path_factory, device):
    program = Program(tmp_path_factory.mktemp("techniques"), device, SOURCES)
    profiled = {"soften": draw(*[(0, 1)] * 3, count=4096), "contrast": close_points(16384, seed=2)}
    runs = [" ".join(["{}", *program.arguments(*pair), ">/dev/null"]) for pair in profiled.items()]
    program.approxcc("profile", "program.cu", "--run", " && ".join(runs))
    program.build("program.cu", "-Werror", "all-warnings")
    program.found = {each["name"]: each for each in program.regions("program.cu")}
    return program


@pytest.mark.parametrize("name", CASES)
def test_each_call_is_within_the_budget_and_the_stated_error(program, device, name):
    technique, budget, calls, reference = CASES[name]
    calls, found = calls(device.pick(real=200_000, simulated=1024)), program.found[name]
    assert found["technique"] == technique
    for exact, given, stated in zip(
        reference(*calls), program.results(name, calls), found["model"]["errors"], strict=False
    ):
        rounding = 2.0**-22 if name == "rough" else 1e-15
        assert budget / 1e4 < each_error(exact, given, stated["floor"]) <= budget
        assert technique != "math" or each_error(exact, given, stated["floor"]) <= stated["error"] + rounding
    assert np.mean(program.evaluated(name, calls[:, :4096])[1] == technique) >= 0.95


def test_a_table_of_two_inputs_meets_a_percentile(program):
    calls = draw((0, 4), (0.2, 15))
    assert program.found["tail"]["technique"] == "table"
    assert 1e-12 < error("p99_rel", special.kv(*calls), program.results("tail", calls)[0]) < 1e-6


def test_eval_gives_a_tables_own_bits(program):
    for name in ("ripple", "rough"):
        calls = CASES[name][2](512)
        values, paths = program.evaluated(name, calls)
        kind = np.float32 if name == "rough" else np.float64
        given = program.results(name, calls)[len(values) - 1, paths == "table"]
        assert (given.astype(kind) == values[-1, paths == "table"].astype(kind)).all()


def test_only_the_cells_at_a_pole_or_a_jump_run_exactly(program):
    x = np.array([1.3000001, -1e-30, 0.5, -1.5])
    assert list(program.evaluated("rough", np.array([x, [3] * 4, [0] * 4]))[1]) == [
        "exact",
        "exact",
        "table",
        "table",
    ]


def test_a_cancellation_stays_in_double_and_the_copy_reads_like_the_source(program):
    source = program.approxcc("rewrite", "program.cu").stdout
    assert "const double rise = (x + gap) * (x + gap) - x * x;" in source
    assert "::log1pf(float(x))" in source


def test_a_copy_takes_the_originals_side_of_a_computed_threshold(program):
    x = np.repeat(np.arange(10, 39) / 10, 3)
    y = 4.9 - x + np.resize([-1e-9, 0, 1e-9], len(x))
    assert program.found["cutOff"]["technique"] == "math"
    assert list(program.results("cutOff", np.array([x, y]))[0] == 1) == list(x + y >= 4.9)


def test_a_call_beyond_float_runs_exactly(program):
    calls = np.array([[-87.36, 88.04, 0], [1, 2, 1.5]])
    assert list(program.evaluated("extreme", calls)[1]) == ["exact", "exact", "math"]
    assert program.results("extreme", calls)[0, :2] == pytest.approx(
        CASES["extreme"][3](*calls)[0][:2], rel=1e-14
    )


def test_a_copy_that_holds_at_any_scale_needs_no_guard(program):
    assert "any a, any b, any c" in program.approxcc("regions", "program.cu").stdout
    for scale in (1, -1e-3, 1e5):
        calls = in_float(scale * draw(*[(0, 1)] * 3, count=256))
        assert error("l2", soften(*calls)[0], program.results("soften", calls)[0]) < 1e-5
    special_values = np.array([[np.nan, np.inf], [1, 1], [1, 1]])
    assert list(program.results("soften", special_values)[0].astype(str)) == ["nan", "inf"]


@toolkit.wide
def test_fast_math_flags_change_no_budget(program):
    program.build("program.cu", "--use_fast_math", "--approx-strict", program="fast")
    for name in ("ripple", "slope", "blend"):
        _, budget, calls, reference = CASES[name]
        assert each_error(reference(*calls(256))[0], program.results(name, calls(256), "fast")[0]) <= budget


def test_regions_and_the_report_say_what_the_others_reached(program):
    assert set(program.found["ripple"]["other_techniques"]) == {"network", "math"}
    assert program.found["slope"]["other_techniques"] == {}
    program.approxcc("report", "program.cu", "-o", "report.html")
    page = (program.path / "report.html").read_text()
    assert program.found["ripple"]["model"]["table"] in page
    assert program.found["blend"]["model"]["math"] in page
    assert page.count("<svg") >= 2 * len(program.found)


@toolkit.wide
def test_the_flag_picks_a_technique_and_keeps_the_others(program, tmp_path):
    program = program.copy(tmp_path)
    program.approxcc("fit", "program.cu", "--region", "tail", APPROXCC_TECHNIQUE="math")
    chosen = {}
    for flags in ([], ["--approx-technique=math"]):
        listing = program.approxcc("regions", "program.cu", "--json", *flags).stdout
        chosen[bool(flags)] = {each["name"]: each["technique"] for each in json.loads(listing)["regions"]}
    assert (chosen[False]["tail"], chosen[False]["rough"], chosen[True]["rough"]) == (
        "table",
        "table",
        "table",
    )
    assert chosen[True]["tail"] != "table"


def test_control_audits_both_and_loads_a_table_from_constant_memory(program, tmp_path):
    program = program.copy(tmp_path)
    file = program.store_file("gentle")
    contents = json.loads(file.read_text())
    (table,) = contents["variants"][0]["table"]["candidates"]
    table["cells"] = [cell and [cell[0] + 1, *cell[1:]] for cell in table["cells"]]
    fitted = file.read_text()
    file.write_text(json.dumps(contents))
    program.approxcc("export", "program.cu", "--region", "gentle", "-o", "raised.model")
    file.write_text(fitted.replace('"global"', '"constant"'))
    # The other regions would only slow the build.
    source = program.path / "program.cu"
    source.write_text(re.sub(r"#pragma approx.*\n(?!.* (ripple|gentle|blend)\()", "", source.read_text()))
    program.build("program.cu", "--approx-control", "--approx-strict", program="controlled")
    for name in ("ripple", "gentle", "blend"):
        _, budget, calls, reference = CASES[name]
        given = program.results(
            name, calls(512), "controlled", APPROXCC_AUDIT="0.5", APPROXCC_STATS=f"{name}.json"
        )
        assert each_error(reference(*calls(512))[0], given[0]) <= budget
        regions = json.loads((program.path / f"{name}.json").read_text())["regions"]
        assert next(each for each in regions if each["name"] == name)["calls"]["audited"] == pytest.approx(
            256, abs=50
        )
    calls = draw((1, 2), count=128)
    loaded = program.results("gentle", calls, "controlled", RAISED="raised.model")[0]
    assert loaded == pytest.approx(CASES["gentle"][3](*calls)[0] + 1, abs=1e-8)


@pytest.mark.parametrize("name", [toolkit.wide_case("ripple"), "blend"])
def test_a_refit_keeps_the_shape(program, tmp_path, name):
    program = program.copy(tmp_path)
    printed = program.approxcc("fit", "program.cu", "--region", name, "--keep-shape", "--seed", "1").stdout
    assert program.found[name]["model"][CASES[name][0]] in printed


def test_odd_calls_are_clean_under_the_sanitizer(program, sanitizer):
    odd = np.random.default_rng(0).choice(
        [np.nan, np.inf, -np.inf, 0, -0.0, 1e-320, 1e300, 0.99999999999, 1, 2], (WIDTH, 999)
    )
    for name in ("ripple", "tail", "rough", "slope", "extreme", "blend", "soften"):
        toolkit.run_sanitized("memcheck", ["./program", *program.arguments(name, odd)], cwd=program.path)
