"""Tuning through other builds, and through trouble. Each test is a whole tuning, so they need a GPU."""

import shutil
import time

import pytest
import toolkit
from tuning import PRINTED, Project

EXACT, APPROXIMATE = (
    1e-5,
    1e-4,
)  # The float code's error lies below the one, and the network's above the other.


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"needs {' and '.join(programs)}")


@pytest.fixture(scope="module")
def prepared(gpu, approxcc, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("prepared"), gpu)
    project.approxcc("tune", "--prepare", "--build", "false", "--run", "false")
    return project


@pytest.fixture
def project(prepared, tmp_path):
    return Project(tmp_path, prepared.device, like=prepared)


def misbehaving(project, action, program="{}"):
    """A run that does `action` when its results are not those of the first run."""
    results = f"{project.command(program)} | head -n 200 > now"
    return f"{results}; [ -e first ] || cp now first; cmp -s now first || {{ {action}; }}; cat now"


@needs("cmake", "ninja")
def test_cmake_and_ninja(project):
    launcher = f"-DCMAKE_CUDA_COMPILER_LAUNCHER={toolkit.approxcc_path()}"
    architecture = "-DCMAKE_CUDA_ARCHITECTURES=" + project.device.arch.split("_")[1]
    project.run("cmake", "-G", "Ninja", "-B", "build", launcher, architecture)
    run = project.command("build/program")
    record = project.tune("-p", "build", "--build", "ninja -C build", "--run", run, *PRINTED)
    assert project.error_of("build/program") == pytest.approx(record["choices"][0]["error"], rel=0.02)
    assert "no work to do" in project.run("ninja", "-C", "build").stdout


@needs("make")
def test_make_resumes_after_a_kill(project):
    # Once a trial is in the cache beside the exact program, the next approximate run waits to be interrupted.
    cached = "[ $(ls .approxcc/cache/trials/* | wc -l) -ge 2 ]"
    run = misbehaving(project, f"{cached} && [ ! -e waiting ] && touch waiting && sleep 2", "./program")
    (project.folder / "run.sh").write_text(run)
    arguments = ["--build", "make", "--run", "sh run.sh", *PRINTED]
    tuner = project.start(*project.words("tune", *arguments))
    while not (project.folder / "waiting").exists():
        assert tuner.poll() is None, tuner.stderr.read()
        time.sleep(0.05)
    tuner.kill()
    tuner.communicate()
    time.sleep(2.5)

    project.run("make", APPROXCC_PYTHON="/bin/false")
    assert project.error_of("./program") < EXACT
    assert "trial 1, from the cache" in project.approxcc("tune", *arguments).stderr
    assert project.error_of("./program") > APPROXIMATE


@needs("make")
def test_a_makefile_that_ignores_depfiles_gets_an_error(project):
    arguments = ["--build", "make IGNORE_DEPFILES=1", "--run", project.command("./program"), *PRINTED]
    assert (
        "built for another trial; make the build a full rebuild"
        in project.approxcc("tune", *arguments, status=1).stderr
    )
    assert "tuned" not in project.region()


@pytest.mark.parametrize(
    ("action", "ending"),
    [("kill -SEGV $$", "crashed"), ("sleep 300", "timed-out"), ("sed -i 1s/.*/nan/ now", "bad-output")],
)
def test_a_failed_trial_is_recorded_and_skipped(project, action, ending):
    record = project.tune("--run", misbehaving(project, action), *PRINTED)
    assert record["trials"][1]["ending"] == ending
    assert len(record["trials"]) > 2
    assert record["choices"][0]["trial"] == 0


@needs("make")
def test_a_trial_that_does_not_build_is_recorded_and_skipped(project):
    build = 'if grep -qs layers "$APPROXCC_TRIAL"; then echo "error: no room"; false; else make; fi'
    record = project.tune("--build", build, "--run", project.command("./program"), *PRINTED)
    assert record["trials"][1]["failure"] == "the build failed"
    assert project.error_of("./program") < EXACT


def test_profiles_and_holds_a_region_to_its_own_budget(project):
    runs = [
        "--run",
        project.command(),
        "--run",
        project.command(seed=3),
        "--validate",
        project.command(seed=2),
    ]
    (choice,) = project.tune(*runs, flags=["-DWITHOUT_RANGE"])["choices"]
    model = project.region(flags=["-DWITHOUT_RANGE"])["model"]
    assert choice["error"] == pytest.approx(model["errors"][0]["error"], rel=0.3)
    assert choice["error"] != model["errors"][0]["error"]
    assert choice["validation_error"] == pytest.approx(choice["error"], rel=0.3)


def test_validation_vetoes_a_choice_that_is_slower_there(project):
    # Once its results differ, the program goes on to far more calls that are out of range.
    validate = misbehaving(project, f"{{}} {4 * project.count} 1 5 > /dev/null")
    record = project.tune("--run", project.command(), "--validate", validate, *PRINTED)
    (choice,) = record["choices"]
    assert choice["trial"] == 0
    vetoed = record["trials"][choice["vetoed"]]
    assert vetoed["validation_error"] < 0.01 and vetoed["validation_speed_up"] < 0.5
    assert "slower than the exact code on the --validate run" in project.region()["reason"]


def test_validation_vetoes_a_loss_that_rises_too_much(project):
    # The loss is `weight` times the first result's distance from its exact value, plus one.
    quality = """[ -e exact$(cat weight) ] || cp out exact$(cat weight)
        paste out exact$(cat weight) weight |
        awk 'NR == 1 { d = $1 - $2; print 1 + $3 * (d < 0 ? -d : d) }'"""
    run, validate = (f"echo {weight} > weight; {project.command()} > out" for weight in (1, 100000))
    record = project.tune("--run", run, "--validate", validate, "--quality", quality)
    (choice,) = record["choices"]
    assert choice["trial"] == 0
    vetoed = record["trials"][choice["vetoed"]]
    assert vetoed["validation_error"] == pytest.approx(100000 * vetoed["error"], rel=0.05)
    assert "--validate" in project.region(flags=["--approx-force"])["reason"]


def test_a_time_limit_keeps_the_best_so_far(project):
    record = project.tune(
        "--run",
        project.command() + " > out.txt",
        "--output",
        "out.txt",
        "--ignore",
        "took",
        "--time-limit",
        "0.1s",
    )
    assert (record["complete"], len(record["trials"]), record["choices"][0]["trial"]) == (False, 1, 0)


def test_takes_the_programs_that_were_prepared(project):
    arguments = ["--run", project.command(), *PRINTED]
    project.approxcc("tune", "--prepare", *arguments)
    for program in project.folder.glob(".approxcc/cache/programs/*/*"):
        with program.open("ab") as file:
            file.write(b"prepared")
    arguments[1] = "tail -c 8 {} >> endings; " + arguments[1]
    assert project.tune(*arguments)["choices"][0]["trial"] != 0
    # The exact runs and the first trial. Later ones depend on the times.
    assert (project.folder / "endings").read_bytes().startswith(4 * b"prepared")
    assert not list(project.folder.glob(".approxcc/cache/programs/*"))
