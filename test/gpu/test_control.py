"""--approx-control. On the simulator the program runs under ThreadSanitizer, which fails it on any race."""

import json
import subprocess

import numpy as np
import pytest
import toolkit
from control_project import Project, blend_model, draw_calls, exact_answers, split_model

COUNT = 2048
ALL = f"launch 0 {COUNT}"
CALLS = draw_calls(COUNT, seed=1)
EXACT = exact_answers(CALLS)
WARNINGS = ["-Werror", "all-warnings", "-Xcompiler", "-Wall,-Wextra"]


@pytest.fixture(scope="module")
def project(approxcc, nvcc, device, tmp_path_factory):
    project = Project(approxcc, device, tmp_path_factory.mktemp("control"))
    checked = ["-Xcompiler", "-fsanitize=thread"] if device.is_simulated else []
    project.tool("script.cu", *project.flags, "--approx-strict", *WARNINGS, *checked, "-o", "script")
    project.export("a.model", blend_model(0))
    project.export("b.model", blend_model(1, center=2.125, x_high=2))
    return project


@pytest.fixture
def simulated(device):
    if not device.is_simulated:
        pytest.skip("it needs the simulator's settings")


def is_exact(found, exact):
    return np.abs(found - exact) <= 3e-7 * np.abs(exact)


def is_model_b(answers):
    """Its center is an eighth too high."""
    return np.abs(answers["blend"] - EXACT["blend"][: len(answers)] - 0.125) < 0.05


def signed(model_file):
    """With the checksum that its text now has."""
    body, checksum = model_file[: model_file.index("checksum")], 0xCBF29CE484222325
    for byte in body.encode():
        checksum = (checksum ^ byte) * 0x100000001B3 % 2**64
    return f"{body}checksum {checksum:016x}\n"


def metrics_of(exact, found, floor):
    errors = np.abs(found - exact)
    relative = errors / np.maximum(np.abs(exact), floor)
    return {
        "error_norm": np.linalg.norm(errors),
        "exact_norm": np.linalg.norm(exact),
        "error_sum": errors.sum(),
        "exact_sum": np.abs(exact).sum(),
        "relative_sum": relative.sum(),
        "largest_relative": relative.max(),
        "largest_absolute": errors.max(),
        "count": len(exact),
    }, np.quantile(relative, 0.99, method="inverted_cdf")


@pytest.mark.parametrize("defer_from", [1, 1 << 30], ids=["deferred", "in place"])
def test_mix_sets_the_share_that_is_approximated(project, defer_from):
    for mix, share in [("0", 0), ("25%", 0.25), ("0,blend=0.5", 0.5), ("", 1)]:
        outcome = project.run(CALLS, ALL, MIX=mix, STATS="s.json", DEFER_FROM=defer_from)
        approximated = np.count_nonzero(~is_exact(outcome.answers["blend"], EXACT["blend"]))
        counts = outcome.statistics["blend"]["calls"]
        assert counts["network"] == pytest.approx(share * COUNT, abs=80 * (0 < share < 1))
        assert counts["network"] + counts["mixed_out"] == COUNT
        assert counts["network"] - 2 <= approximated <= counts["network"]
        assert is_exact(outcome.answers["sum"], EXACT["sum"]).all() == mix.startswith("0")
        assert outcome.errors == ""


def test_deferred_launches_are_what_is_tested(project, simulated):
    assert "approxcc_second_" in project.run(CALLS, ALL, SIMULATOR_TRACE=1).errors


@pytest.mark.parametrize("variable", [{"MIX": "blend=2"}, {"MIX": "0,5"}, {"AUDIT": "often"}])
def test_a_malformed_variable_gives_exact_results(project, variable):
    outcome = project.run(CALLS, ALL, **variable)
    assert f"APPROXCC_{next(iter(variable))} is malformed" in outcome.errors
    assert all(is_exact(outcome.answers[name], EXACT[name]).all() for name in EXACT)


def test_an_unknown_name_gets_a_warning(project):
    outcome = project.run(CALLS, "launch 0 32 mix blent 0 mix blend 1.5", MIX="spilt=0")
    assert "APPROXCC_MIX: no approximated region is named 'spilt'" in outcome.errors
    assert "named 'blent'" in outcome.lines[0] and "from 0 to 1" in outcome.lines[1]


@pytest.mark.parametrize("defer_from", [1, 1 << 30], ids=["deferred", "in place"])
def test_counts_match_the_hosts(project, defer_from):
    calls = draw_calls(COUNT, seed=2, x_high=1.5)
    calls["x"][:7], calls["y"][5:10], calls["kind"][20:23] = -3, np.nan, 1
    calls["x"] = np.where(np.abs(calls["x"] - 0.875) < 0.001, 0.5, calls["x"])
    statistics = project.run(calls, ALL, STATS="s.json", DEFER_FROM=defer_from).statistics
    x_outside, above = (calls["x"] < 0) | (calls["x"] > 1), np.count_nonzero(calls["x"] > 1)

    blend, outside = statistics["blend"], np.count_nonzero(x_outside | np.isnan(calls["y"]))
    assert (blend["calls"]["outside"], blend["calls"]["network"]) == (outside, COUNT - outside)
    x, y = blend["inputs"]
    assert [(each["below"], each["above"], each["other"]) for each in (x, y)] == [(7, above, 0), (0, 0, 5)]
    assert (x["least"], x["greatest"]) == (-3, calls["x"].max())
    rows = np.array(blend["outside_calls"])[:, 1:]
    assert len(rows) > 0.9 * above
    assert np.allclose(
        rows[:, 2], 2 + rows[:, 0] + 0.5 * rows[:, 1] + 0.01 * rows[:, 0] * rows[:, 1], atol=1e-6
    )

    split, inside = statistics["split"], ~x_outside & (calls["kind"] != 1)
    assert {each["name"]: each["other"] for each in split["inputs"]} == {"x": 0, "kind": 3}
    assert split["calls"]["doubted"] == np.count_nonzero(inside & (calls["x"] > 0.875))
    assert split["calls"]["network"] == np.count_nonzero(inside & (calls["x"] < 0.875))


@pytest.mark.parametrize("defer_from", [1, 1 << 30], ids=["deferred", "in place"])
def test_a_full_audit_finds_the_true_error_and_changes_no_result(project, defer_from):
    plain = project.run(CALLS, ALL, DEFER_FROM=defer_from).answers
    audited = project.run(CALLS, ALL, AUDIT=1, STATS="s.json", DEFER_FROM=defer_from)
    outputs = {each["name"]: each for region in audited.statistics.values() for each in region["outputs"]}
    for name, output, floor in [
        ("blend", "return", 0),
        ("sum", "sum", 0.5),
        ("rare", "answers[i].rare", 0.5),
    ]:
        assert np.allclose(audited.answers[name], plain[name], rtol=1e-5, atol=0)
        written = EXACT[name] != 0
        sums, quantile = metrics_of(EXACT[name][written], plain[name][written], floor)
        assert {member: outputs[output][member] for member in sums} == pytest.approx(sums, rel=2e-3)
        expected = sums["error_norm"] / sums["exact_norm"] if name == "blend" else quantile
        assert 0.998 * expected <= outputs[output]["error"] <= 1.033 * expected


@toolkit.wide
def test_under_each_the_audit_takes_each_outputs_floor_and_rounding(approxcc, nvcc, device, tmp_path):
    project = Project(approxcc, device, tmp_path, keeps_metrics=False)
    yardsticks = {"sum": (3, 0.002), "answers[i].rare": (0, 0.03)}
    model = split_model(project.regions["split"])
    for error in model["errors"]:
        floor, step = yardsticks[error["output"]]
        error |= {"tail": {"p999": 0.001, "worst": 0.001, "floor": floor}, "absolute_step": step}
    project.store("split", model)
    project.tool("script.cu", *project.flags, "--approx-strict", *WARNINGS, "-o", "script")
    audited = project.run(CALLS, ALL, AUDIT=1, STATS="s.json")
    for output in audited.statistics["split"]["outputs"]:
        name, (floor, step) = output["name"].removeprefix("answers[i]."), yardsticks[output["name"]]
        exact, found = (each[EXACT[name] != 0] for each in (EXACT[name], audited.answers[name]))
        relative = np.maximum(np.abs(found - exact) - step, 0) / np.maximum(np.abs(exact), floor)
        expected = np.quantile(relative, 0.999, method="inverted_cdf")
        assert output["metric"] == "each"
        assert output["largest_relative"] == pytest.approx(relative.max(), rel=2e-3)
        assert 0.998 * expected <= output["error"] <= 1.033 * expected
    merged = json.loads(project.tool("report", "--json", "--stats", "s.json").stdout)["regions"]
    assert {output["metric"] for region in merged for output in region["outputs"]} == {"each"}


def test_four_processes_merge_into_ones_statistics(project):
    whole = project.run(CALLS, ALL, AUDIT=0.25, STATS="s.json").statistics
    for first, count in [(0, 100), (100, 900), (1000, 1), (1001, COUNT - 1001)]:
        project.run(CALLS, f"launch {first} {count}", AUDIT=0.25, STATS="part-%p.json")
    parts = sorted(project.folder.glob("part-*.json"))
    assert len(parts) == 4
    merged = json.loads(project.tool("report", "--json", "--stats", *parts).stdout)["regions"]
    for region in merged:
        one = whole[region["name"]]
        assert one["calls"]["audited"] == pytest.approx(COUNT / 4, abs=80)
        assert (region["calls"]["audited"], region["audited_calls"]) == (
            one["calls"]["audited"],
            one["audited_calls"],
        )
        for output, expected in zip(region["outputs"], one["outputs"], strict=True):
            for name, value in expected.items():
                assert output[name] == (
                    pytest.approx(value, rel=1e-12) if isinstance(value, float) else value
                )


def test_the_report_fails_a_region_over_its_budget(project):
    project.run(CALLS, f"load blend b.model {ALL}", AUDIT=0.1, STATS="s.json")
    command = [project.approxcc, "report", "--stats", "s.json"]
    assert subprocess.run(command, cwd=project.folder, capture_output=True, check=False).returncode == 1


def test_changes_hold_for_the_launches_that_follow_them(project):
    steps = f"{ALL} load blend b.model {ALL} mix blend 0 {ALL} mix * 1 load blend a.model {ALL} stats blend"
    outcome = project.run(CALLS, f"{steps} forget blend audit blend 1 launch 0 64 stats blend")
    first, second, third, fourth = np.split(outcome.answers[: 4 * COUNT], 4)
    assert not is_model_b(first).any() and is_model_b(second).all()
    assert is_exact(third["blend"], EXACT["blend"]).all()
    assert np.array_equal(first, fourth)
    assert outcome.lines == [*["done"] * 4, f"{3 * COUNT} {COUNT} 0", "done", "done", "64 0 64"]


def test_a_loaded_model_brings_its_domain(project):
    calls = draw_calls(256, seed=3, x_high=3)
    lines = project.run(calls, "load blend b.model launch 0 256 stats blend").lines
    assert lines[-1] == f"{np.count_nonzero(calls['x'] <= 2)} {np.count_nonzero(calls['x'] > 2)} 0"


def test_a_wrong_file_is_refused_and_the_old_model_stays(project):
    good = (project.folder / "a.model").read_text()
    (project.folder / "short.model").write_text(good[: len(good) // 2])
    (project.folder / "flipped.model").write_text(good.replace("3f800000", "3f800001", 1))
    (project.folder / "wide.model").write_text(
        signed(good.replace("1x16", "1x32").replace("shape ", "shape 0"))
    )
    refusals = {
        "blend missing.model": "No such file",
        "blend .": "Is a directory",
        "blend short.model": "damaged",
        "blend flipped.model": "damaged",
        f"blend {project.store_file('blend')}": "approxcc export",
        "blend wide.model": "its network is 1x32 relu, and the program's is 1x16 relu",
        "split a.model": "it is a model of 'blend'",
    }
    loads = " ".join(f"load {each}" for each in refusals)
    outcome = project.run(CALLS, f"load blend b.model {loads} {ALL}")
    for line, reason in zip(outcome.lines[1:], refusals.values(), strict=True):
        assert reason in line
    assert is_model_b(outcome.answers).all()


def test_each_launch_sees_one_model_while_swaps_go_on(project, device):
    count, swaps = device.pick(real=(1 << 20, 1000), simulated=(256, 60))
    outcome = project.run(
        draw_calls(count, seed=4), f"swaps {count} a.model b.model {swaps}", SIMULATOR_SHUFFLE=1
    )
    first, second, neither = map(int, outcome.lines[0].split())
    assert neither == 0 and min(first, second) > swaps / 20


def test_a_change_never_hangs_a_kernel_that_waits_for_a_later_launch(project, gpu):
    if gpu.is_simulated:
        pytest.skip("the simulator runs one kernel at a time")
    outcome = project.run(CALLS, f"{ALL} persist load blend b.model again stats blend release {ALL}")
    during, after = np.split(outcome.answers, 2)
    assert "keep the old setting" in outcome.errors
    assert outcome.lines == ["done", f"{2 * COUNT} 0 0"]
    assert not is_model_b(during).any() and is_model_b(after).all()


def test_a_graph_may_be_captured_first_and_replays_see_later_changes(project):
    steps = f"capture 0 {COUNT} mix split 1 end replay load blend b.model replay mix * 0 replay stats blend"
    outcome = project.run(CALLS, steps)
    first, second, third = np.split(outcome.answers, 3)
    assert not is_model_b(first).any() and is_model_b(second).all()
    assert is_exact(third["blend"], EXACT["blend"]).all()
    assert outcome.lines[-1] == f"{2 * COUNT} {COUNT} 0" and outcome.errors == ""


def test_nothing_starts_cuda_before_a_fork(project):
    outcome = project.run(CALLS, f"mix blend 1 load blend b.model stats blend fork {ALL}", STATS="s.json")
    assert is_model_b(outcome.answers).all()
    assert outcome.statistics["blend"]["calls"]["network"] == COUNT


def test_a_program_that_launches_nothing_makes_no_cuda_call(project, simulated):
    steps = "mix blend 0.5 load blend b.model stats blend forget *"
    outcome = project.run(CALLS, steps, AUDIT=1, STATS="s.json", SIMULATOR_TRACE=2)
    assert " call cu" not in outcome.errors and outcome.statistics["blend"]["calls"]["network"] == 0
    assert " call cu" in project.run(CALLS, "which", SIMULATOR_TRACE=2).errors


def test_counts_and_the_model_outlive_a_device_reset(project):
    outcome = project.run(CALLS, f"load blend b.model {ALL} reset {ALL} reset", STATS="s.json")
    assert all(is_model_b(half).all() for half in np.split(outcome.answers, 2))
    assert outcome.statistics["blend"]["calls"]["network"] == 2 * COUNT


def test_each_gpu_catches_up(project, simulated):
    steps = f"device 1 capture 0 {COUNT} end device 2 {ALL} load blend b.model which {ALL} device 1 replay"
    outcome = project.run(CALLS, f"{steps} device 0 {ALL} stats blend", SIMULATOR_DEVICES=3)
    assert [is_model_b(part).mean() for part in np.split(outcome.answers, 4)] == [1, 0, 1, 1]
    assert outcome.lines == ["done", "2", f"{4 * COUNT} 0 0"]


def test_without_memory_a_loaded_model_runs_exactly(project, simulated):
    outcome = project.run(CALLS, f"load blend b.model {ALL}", SIMULATOR_FAIL="cudaMallocFromPoolAsync")
    assert "could not get memory" in outcome.errors
    assert is_exact(outcome.answers["blend"], EXACT["blend"]).all()


def test_a_refit_covers_the_shifted_calls_and_can_be_loaded(project):
    calls = draw_calls(COUNT, seed=5, x_high=2)
    calls["x"][:2] = 50  # Strays.
    before = project.run(calls, ALL, AUDIT=0.5, STATS="s.json").statistics["blend"]["calls"]["outside"]
    kept = project.store_file("blend").read_text()
    done = project.command("fit", "regions.cuh", "--stats", "s.json")
    project.command("export", "regions.cuh", "-o", "refit.model")
    project.store_file("blend").write_text(kept)
    assert "widen its range()" in done.stderr

    outcome = project.run(calls, f"load blend refit.model {ALL}", STATS="s.json")
    assert outcome.lines == ["done"]
    assert before > 900 and outcome.statistics["blend"]["calls"]["outside"] == 2
    exact = exact_answers(calls)["blend"]
    assert np.linalg.norm(outcome.answers["blend"] - exact) < 0.01 * np.linalg.norm(exact)


def test_a_refit_needs_statistics_that_it_can_use(project):
    project.run(CALLS, ALL, STATS="s.json")
    (project.folder / "short.json").write_text((project.folder / "s.json").read_text()[:200])
    kept = project.store_file("blend").read_text()
    for file, reason in [("short.json", "not valid JSON"), ("s.json", "run with APPROXCC_AUDIT")]:
        with pytest.raises(AssertionError, match=reason):
            project.command("fit", "regions.cuh", "--stats", file)
    assert project.store_file("blend").read_text() == kept


def test_one_registry_serves_linked_files_and_a_shared_library(project):
    library = ["-shared", "-Xcompiler", "-fPIC,-fvisibility=hidden", "-o", "libblend.so"]
    project.tool("library.cu", *project.flags, "-std=c++14", *WARNINGS, *library)
    sources = ["plain_main.cpp", "linked_kernel.cu", "linked_region.cu"]
    linking = ["-rdc=true", "-L.", "-lblend", "-Xlinker", f"-rpath={project.folder}", "-o", "linked"]
    project.tool(*sources, *project.flags, "--approx-strict", *linking)
    assert toolkit.run([project.folder / "linked"]).stdout == "96 0\n96 96\n"


def test_it_is_clean_under_the_sanitizer(project, sanitizer):
    wrapper = [sanitizer, "--error-exitcode", 9]
    calls = draw_calls(COUNT, seed=6, x_high=1.5)
    outcome = project.run(calls, f"{ALL} load blend b.model {ALL}", wrapper, AUDIT=0.5, STATS="s.json")
    assert outcome.statistics["blend"]["calls"]["audited"] > COUNT / 2
