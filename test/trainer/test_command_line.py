import json
import os
import pty
import signal
import subprocess
import sys
import termios
from contextlib import suppress

import numpy as np
import pytest
from fitting import ENVIRONMENT, chosen, save, uniform, wave

from approxcc_trainer import workers
from approxcc_trainer.cli import main

TRAINER = [sys.executable, "-m", "approxcc_trainer"]


@pytest.fixture
def samples(tmp_path):
    x = uniform(2, 4000)
    return save(tmp_path / "wave.npy", {"a": x[0], "height": wave(x), "b": x[1]})


def job_file(samples, **changes):
    job = {
        "version": 1,
        "name": "wave",
        "samples": samples.name,
        "inputs": [{"name": name, "type": "float", "range": None} for name in "ab"],
        "outputs": [{"name": "return", "column": "height", "type": "float", "metric": "l2"}],
        "budget": 0.01,
    }
    path = samples.with_name("job.json")
    path.write_text(json.dumps(job | changes))
    return str(path)


def test_it_runs_alone_on_a_samples_file(samples):
    command = [*TRAINER, samples, "--outputs", "height", "--error", "0.5%"]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, check=True)
    candidate = chosen(json.loads(done.stdout))
    assert [span["input"] for span in candidate["domain"]] == ["a", "b"]
    assert candidate["errors"][0]["metrics"]["l2"] < 0.005
    assert "\r" not in done.stderr
    assert len(done.stderr.splitlines()) <= 3


def test_a_terminal_shows_a_bar_and_ctrl_c_leaves_no_result(samples, tmp_path):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 120))
    command = [*TRAINER, "--job", job_file(samples, budget=1e-9), "--output", tmp_path / "result.json"]
    # Tests that run in a shell's background inherit an ignored SIGINT.
    command = ["env", "--default-signal=INT", *command]
    with subprocess.Popen(command, env=ENVIRONMENT, stderr=theirs) as trainer:
        os.close(theirs)
        shown = b""
        while b"2 networks tried" not in shown:
            shown += os.read(ours, 4096)
        trainer.send_signal(signal.SIGINT)
        with suppress(OSError):  # A terminal's end is an error on Linux.
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    assert trainer.returncode == -signal.SIGINT
    assert b"\rfitting 'wave'" in shown
    assert b"Traceback" not in shown
    assert not (tmp_path / "result.json").exists()


def columns(rows, height):
    return {"a": uniform(1, rows)[0], "b": uniform(1, rows, 1)[0], "height": np.full(rows, height)}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(b""), "is empty"),
        (lambda path: path.unlink(), "cannot read"),
        (lambda path: path.write_text("a,b,height\n1,2,3\n"), "not a whole .npy file"),
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "not a whole .npy file"),
        (lambda path: np.save(path, np.ones((100, 3))), "a named number for each"),
        (lambda path: save(path, columns(0, 1.0)), "has no samples"),
        (lambda path: save(path, columns(5, 1.0)), "too few samples: 5 "),
        (lambda path: save(path, {name: np.ones(500) for name in columns(0, 0)}), "too few samples: 1 "),
        (lambda path: save(path, columns(500, np.nan)), "no samples of 'wave' have a value of 'return'"),
        (lambda path: save(path, columns(500, 1.0) | {"a": np.full(500, np.nan)}), "has finite inputs"),
        (lambda path: save(path, {"a": np.ones(50), "height": np.ones(50)}), "no column 'b'"),
    ],
)
def test_unusable_samples_get_a_message(samples, capsys, spoil, message):
    spoil(samples)
    assert main(["--job", job_file(samples)]) == 1
    printed = capsys.readouterr()
    assert message in printed.err
    assert printed.out == ""


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "newer than this trainer"),
        ({"budget": 0}, "the budget must be above 0"),
        ({"inputs": [{"name": "a"}]}, "'type' is missing"),
        (
            {"inputs": [{"name": "a", "type": "float", "range": {"low": 0, "high": 1, "log": True}}]},
            "above 0",
        ),
        (
            {"outputs": [{"name": "y", "column": "height", "type": "float", "metric": "l3"}]},
            "unknown metric 'l3'",
        ),
    ],
)
def test_a_bad_job_gets_a_message(samples, capsys, change, message):
    assert main(["--job", job_file(samples, **change)]) == 1
    assert message in capsys.readouterr().err


def test_a_dask_cluster_gives_the_same_model(samples, capsys):
    distributed = pytest.importorskip("distributed")
    assert main(["--job", job_file(samples)]) == 0
    local = capsys.readouterr().out
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **options) as cluster:
        assert main(["--job", job_file(samples), "--scheduler", cluster.scheduler_address]) == 0
        assert cluster.workers[0].state.executed_count >= 2
    assert capsys.readouterr().out == local


@pytest.fixture
def four_idle_cores(monkeypatch, tmp_path):
    monkeypatch.setattr(workers.joblib, "cpu_count", lambda: 4)
    monkeypatch.setattr(workers, "_other_running_threads", lambda: 0)
    monkeypatch.setattr(workers.tempfile, "tempdir", str(tmp_path))
    monkeypatch.delenv("MAKEFLAGS", raising=False)


@pytest.mark.usefixtures("four_idle_cores")
def test_trainers_share_the_cores():
    with workers.idle_cores(3) as first, workers.idle_cores(3) as second, workers.idle_cores(3) as third:
        assert (first, second, third) == (3, 1, 1)
    with workers.idle_cores(9) as later:
        assert later == 4


@pytest.mark.usefixtures("four_idle_cores")
def test_a_parallel_make_gets_one_core_a_trainer(monkeypatch):
    monkeypatch.setenv("MAKEFLAGS", " -j8 --jobserver-auth=3,4")
    with workers.idle_cores(4) as cores:
        assert cores == 1


def test_approxcc_gets_the_bare_reason_on_standard_output(samples, tmp_path, capsys):
    samples.write_bytes(b"")
    assert main(["--job", job_file(samples), "--output", str(tmp_path / "result.json")]) == 1
    assert tuple(capsys.readouterr()) == (f"{samples} is empty\n", "")
