"""Times the put under the metric `each`, and what the guard's exclusions add to a profiled one."""

import argparse
import json
import re
import shutil
from functools import partial
from pathlib import Path

import numpy as np

from harness.options import add_arch, add_work, positive
from harness.results import EXACT
from harness.tables import print_table, show
from harness.timing import time_in_turns
from harness.tools import in_parallel
from harness.workspace import Workspace, work_folder
from programs.functions import PUT
from programs.suite import PUT_SOURCE

SAMPLES = 65536
BOX = " with its box alone"
CLAUSES = {
    "l2": "metric(l2)",
    "each, floor(0.01)": "floor(0.01)",
    "each": "",
    "profiled": "floor(0.01)",
    "profiled, correlated": "floor(0.01)",
}
# The volatility follows the spot, and no option has from 0.6 to 1.5 years.
CORRELATED_OPTION = """const float years = random.between(0.1, 1.1);
    return float4{spot, years < 0.6f ? years : years + 0.9f, random.between(0.01, 0.08),
                  0.15f + (spot - 0.7f) / 1.5f + random.between(-0.05, 0.05)};"""


def save_samples(path: Path, is_correlated: bool) -> None:
    """Calls like the program's, which take a profile's place so that fitting needs no GPU."""
    random = np.random.default_rng(0)
    spot, years, rate, vol = PUT.draw(SAMPLES, random)
    if is_correlated:
        years = random.uniform(0.1, 1.1, SAMPLES)
        years = np.where(years < 0.6, years, years + 0.9)
        vol = 0.15 + (spot - 0.7) / 1.5 + random.uniform(-0.05, 0.05, SAMPLES)
    columns = [spot, years, rate, vol, *PUT.exact(spot, years, rate, vol)]
    np.save(path, np.rec.fromarrays(columns, dtype=[(name, "<f8") for name in PUT.inputs + PUT.outputs]))


def fitted(folder: Path, name: str, arch: str) -> Workspace:
    folder = folder / re.sub(r"\W+", "_", name)
    folder.mkdir(exist_ok=True)
    text = re.sub(r"metric\(\w+\)", "", PUT_SOURCE.read_text())
    text = re.sub(r"error\(.*?\)", f"error(1%) {CLAUSES[name]}", text, count=1)
    if "correlated" in name:
        text = re.sub(r"return float4\{spot.*?;", CORRELATED_OPTION, text, flags=re.S)
    (folder / PUT_SOURCE.name).write_text(text)
    workspace = Workspace(
        folder,
        PUT_SOURCE.name,
        ("-O3", f"-arch={arch}", f"-I{PUT_SOURCE.parent}", "--approx-technique=network"),
    )
    if workspace.regions()[0]["state"] in ("unfitted", "stale"):
        if "profiled" in name:
            save_samples(folder / "calls.npy", "correlated" in name)
        workspace.approxcc("fit", *(["--samples", "calls.npy"] if "profiled" in name else []))
    print(workspace.approxcc("regions"), end="")
    return workspace


def with_box_alone(workspace: Workspace) -> Workspace:
    store = workspace.folder / "box"
    shutil.copytree(workspace.folder / workspace.store, store, dirs_exist_ok=True)
    for file in store.glob("*.json"):
        contents = json.loads(file.read_text())
        for candidate in contents["variants"][0]["candidates"]:
            candidate.pop("exclusions", None)
        file.write_text(json.dumps(contents))
    return workspace.with_store(store)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--calls", type=positive, default=1 << 25)
    parser.add_argument("--rounds", type=positive, default=3, help="runs of each program")
    parser.add_argument("--fit-only", action="store_true", help="stop before a GPU is needed")
    add_arch(parser, "sm_90")
    add_work(parser, "the models for the next run")


def run(options: argparse.Namespace) -> list[str]:
    with work_folder(options.work) as folder:
        spaces = {name: fitted(folder, name, options.arch) for name in CLAUSES}
        if options.fit_only:
            return []
        spaces |= {name + BOX: with_box_alone(spaces[name]) for name in CLAUSES if "profiled" in name}
        spaces[EXACT] = spaces["l2"].with_store("store", "--approx-off")
        programs = {name: f"program{index}" for index, name in enumerate(spaces)}
        in_parallel(lambda name: spaces[name].build(programs[name]), spaces)
        runs = {name: partial(spaces[name].run, programs[name], "--calls", options.calls) for name in spaces}
        result = time_in_turns(runs, options.rounds)
        rows = [
            [
                name,
                spaces[name].regions()[0].get("model", {}).get("network", EXACT),
                show(1e9 * result.builds[name].milliseconds / options.calls),
                show(result.speed_up(name), "x"),
            ]
            for name in spaces
        ]
    titles = ["At 1%", "Network", "ps a call", "Over exact"]
    print_table(f"{options.calls} calls on {result.gpu}", titles, rows)
    return []
