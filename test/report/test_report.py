# ruff: noqa: RUF001
import json
import shlex
import shutil
from pathlib import Path

import pytest
from project import MARKUP, SOURCE, approxcc, edit_variant, store_matrix_fit, tune, write_statistics

CELLS = "[...e.cells].map(cell => cell.textContent)"


def open_report(browser, folder, *arguments, status=0):
    approxcc(folder, "report", *arguments, "-o", "page.html", status=status)
    browser.open(folder / "page.html")
    assert browser.each("img, script, b") == []
    assert browser.console() == []
    assert browser.requests() == [(folder / "page.html").as_uri()]
    places = browser.each("circle, rect", "[...e.attributes].map(each => parseFloat(each.value))")
    assert all(0 <= number <= 100 for place in places for number in place)


def data_of(folder):
    return json.loads(approxcc(folder, "report", SOURCE, "--json").stdout)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_browser_notices_errors_and_requests(browser, tmp_path):
    (tmp_path / "bad.html").write_text('<img src="missing.png"><svg><circle cx="nan%"/></svg>')
    browser.open(tmp_path / "bad.html")
    assert "nan%" in str(browser.console())
    assert (tmp_path / "missing.png").as_uri() in browser.requests()


def test_data_is_that_of_the_store_and_changes_nothing(clone, monkeypatch):
    monkeypatch.setenv("APPROXCC_PYTHON", "/no/python")
    stored = edit_variant(clone, lambda variant: variant["candidates"][variant["choice"]])
    before = files_in(clone)
    data = data_of(clone)
    assert files_in(clone) == before

    wave, cheap, noisy, steps = data["regions"]
    assert [each["state"] for each in data["regions"]] == ["approximated", "exact", "refused", "unfitted"]
    assert "printf" in noisy["reason"]
    assert wave["model"]["errors"] == stored["errors"]
    assert wave["model"]["domain"] == stored["domain"]

    lines = (clone / SOURCE).read_text().splitlines(keepends=True)
    for region, first, last in [(wave, 2, 9), (cheap, 11, 12), (steps, 22, 25)]:
        assert region["source"]["original"] == "".join(lines[first - 1 : last])
    rewritten = approxcc(clone, "rewrite", SOURCE).stdout
    assert "approximate(" in wave["source"]["rewritten"]
    assert all(each["rewritten"] in rewritten for each in [wave["source"], *data["changes"]])


def test_an_untuned_page_claims_no_speed(browser, clone):
    stored = edit_variant(clone, lambda variant: variant["candidates"][variant["choice"]])
    open_report(browser, clone, SOURCE)
    error = max(each["metrics"]["each"] for each in stored["errors"])
    assert browser.each(".value") == ["not measured", f"{100 * error:.3g}%", "0%"]
    assert browser.each("h1") == [SOURCE]
    assert browser.each(".badge") == ["approximated", "exact", "refused", "unfitted"]
    assert browser.each("figcaption") == ["x", "scale", "error of a call"] * 2
    assert (clone / SOURCE).read_text().splitlines()[3] in browser.each(".source td")
    assert [shlex.split(each) for each in browser.each("pre")] == [
        ["approxcc", "fit", SOURCE],
        ["approxcc", "report", SOURCE, "-o", "page.html"],
    ]


def test_a_tuned_page_starts_with_the_verdict_and_fits_any_screen(browser, clone):
    tune(clone)
    open_report(browser, clone, SOURCE)
    titles = browser.each("h2", "e.firstChild.textContent.trim()")
    assert titles[:3] + titles[-1:] == ["Verdict", "Speed against error", "wave", "Reproduce"]
    assert browser.each(".value") == ["20×", "0.4%", "2%"]
    assert browser.each(".warning") == []
    assert {MARKUP, "1.25×, with an error of 0.0001%"} <= set(browser.each("dd"))
    assert browser.each(".marked", CELLS)[0] == ["1%", "20×", "0.4%", "0.42%", "2%", "wave: large"]
    assert "crashed: " + MARKUP in browser.each("td")
    assert browser.each("pre")[1].endswith("--select 1%")

    # From left to right, and from the bottom up.
    points = browser.each(
        ".large circle", "[e.cx.baseVal.value, -e.cy.baseVal.value, e.parentNode.classList[0]]"
    )
    assert [kind for *_, kind in sorted(points)] == [
        "baseline",
        "baseline",
        "chosen",
        "fixed",
        "over",
        "over",
    ]
    assert [kind for *_, kind in sorted(points, key=lambda point: point[1])][2:4] == ["fixed", "chosen"]

    backgrounds = set()
    for scheme in ("light", "dark"):
        browser.open(clone / "page.html", width=360, scheme=scheme)
        assert browser.evaluate("document.documentElement.scrollWidth") <= 360
        backgrounds.update(browser.each("body", "getComputedStyle(e).backgroundColor"))
    assert len(backgrounds) == 2

    (tuning,) = data_of(clone)["tunings"]
    assert (tuning["speed_up"], tuning["error"], tuning["budget"]) == pytest.approx((20, 0.004, 0.01))
    assert len(tuning["record"]["trials"]) == 6


def test_a_tuning_that_no_longer_holds_says_so(clone):
    tune(clone)
    record = clone / ".approxcc/tuning/all.json"
    record.write_text(record.read_text().replace('"key": "wave ', '"key": "other '))
    assert "may not hold" in data_of(clone)["tunings"][0]["caveat"]
    record.write_text("{")
    data = data_of(clone)
    assert data["tunings"] == []
    assert "all.json" in data["warnings"][0]


def test_an_edit_is_set_against_the_tuning_and_statistics_from_before_it(clone):
    def warnings():
        return json.loads(approxcc(clone, "report", SOURCE, "--json", "--stats", "a.json").stdout)["warnings"]

    tune(clone)
    statistics = clone / "a.json"
    write_statistics(statistics, 20, 0.03, 6, "wave")
    fingerprint = edit_variant(clone, lambda variant: variant["fingerprint"])
    statistics.write_text(statistics.read_text().replace("1" * 16, fingerprint))
    assert warnings() == []

    (clone / SOURCE).write_text((clone / SOURCE).read_text().replace("sum + 3000", "sum + 4000"))
    tuning, counted = warnings()
    assert "'wave' is not tuned" in tuning
    assert "1% (l2 of out.csv)" in tuning
    assert f"{fingerprint} are of other code" in counted


def test_an_over_budget_region_shows_its_best_network(browser, clone):
    def spoil(variant):
        variant.update(outcome="over-budget", reason=MARKUP, choice=None)
        error = variant["candidates"][-1]["errors"][0]
        error["metrics"]["each"] = None
        error["breakdown"]["curves"][0]["largest"][:2] = [None, 0]

    edit_variant(clone, spoil)
    open_report(browser, clone, SOURCE)
    assert browser.each(".value") == ["not measured", "none", "100%"]
    assert MARKUP in browser.each("dd")
    assert {"0%", "∞"} <= set(browser.each("svg text"))
    assert browser.each(".changed") == []


def test_a_matrix_region_shows_its_precisions_and_its_kernel(browser, tmp_path):
    (tmp_path / ".approxcc").mkdir()
    shutil.copy(Path(__file__).with_name("product.cu"), tmp_path)
    store_matrix_fit(tmp_path, "product.cu")
    open_report(browser, tmp_path, "product.cu")
    assert browser.each(".value") == ["not measured", "0.03%", "0.5%"]
    assert {"fp16 128x64x32", "1024x1024x1024"} <= set(browser.each("dd"))
    assert any("Tile<128, 64, 32" in line for line in browser.each("#section-2 .changed .new"))
    assert [command.split()[1] for command in browser.each("pre")] == ["profile", "fit", "report"]


def test_the_report_overwrites_no_input(clone):
    before = files_in(clone)
    assert "would overwrite" in approxcc(clone, "report", SOURCE, "-o", SOURCE, status=1).stderr
    assert "FILE or --stats" in approxcc(clone, "report", status=2).stderr
    assert files_in(clone) == before


def test_statistics_are_merged_and_judged(browser, tmp_path):
    write_statistics(tmp_path / "a.json", 20, 0.03, 6, MARKUP)
    write_statistics(tmp_path / "b.json", 30, 0.04, 8, MARKUP)
    write_statistics(tmp_path / "c.json", 30, 1.2, 0, MARKUP)
    shown = approxcc(tmp_path, "report", "--stats", "a.json", "b.json").stdout
    assert "within budget" in shown
    assert approxcc(tmp_path, "report", "--stats", "a.json", "b.json", "./a.json").stdout == shown
    rows = [line.split() for line in shown.splitlines()]
    assert ["return", "l2", "0.5%", "1%", "50", "ok"] in rows
    assert ["spot", "0.7", "to", "1.3", "0", "20", "0", "1%", "1.31", "to", "1.5"] in rows

    approxcc(tmp_path, "report", "--stats", "a.json", "b.json", "--json", "-o", "merged.json")
    assert approxcc(tmp_path, "report", "--stats", "merged.json").stdout == shown
    open_report(browser, tmp_path, "--stats", "merged.json", "c.json", status=1)
    assert browser.each(".value") == ["3,000", "12%", "1%"]
    assert browser.each(".badge") == ["over budget"]


def test_statistics_without_an_audit_claim_no_error(tmp_path):
    write_statistics(tmp_path / "a.json", 0, 0, 0)
    assert "put at run time: not audited" in approxcc(tmp_path, "report", "--stats", "a.json").stdout
    path = tmp_path / "a.json"
    path.write_text(path.read_text().replace('"network": 990', '"network": 0'))
    assert "No call was approximated" in approxcc(tmp_path, "report", "--stats", "a.json").stdout
    assert "missing.json" in approxcc(tmp_path, "report", "--stats", "missing.json", status=1).stderr
