"""The transformer of benchmarks/programs/transformer, exact and rewritten, against its reference in fp64."""

import struct

import numpy as np
import pytest
import toolkit
from target_programs import (
    FILES,
    TRANSFORMER,
    build,
    failure,
    figures,
    kernels_on_tensor_cores,
    tiled_products,
)

from programs.transformer import checkpoint, reference
from programs.transformer.checkpoint import Architecture
from studies import gradient_check
from studies.gradient_check import TOLERANCE, GradientCheck

SIZES = Architecture(context=36, width=24, layers=2, heads=2)
LOSS = "held-out bits per byte"
LICENSE = toolkit.ROOT / "LICENSE"
VERSION_1 = FILES / "version1.checkpoint"
# Quick to simulate, and enough to learn a sentence.
SMALL = ("--context", 8, "--width", 16, "--layers", 1, "--heads", 1, "--batch", 4, "--attention", "cublas")
SENTENCE = b"quick brown fox. "


@pytest.fixture(scope="module")
def exact(nvcc, approxcc, device, tmp_path_factory):
    return build("transformer", device, tmp_path_factory, rewritten=False)


@pytest.fixture(scope="module")
def rewritten(nvcc, approxcc, device, tmp_path_factory):
    return build("transformer", device, tmp_path_factory, rewritten=True)


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    return GradientCheck(SIZES, tmp_path_factory.mktemp("gradients"))


@pytest.fixture(scope="module")
def gradient(exact, check):
    return check.gradient_of(exact)


def over(tolerance, errors):
    return {name: error for name, error in errors.items() if not error <= tolerance}


def test_gradients_match_central_differences(check, gradient):
    assert over(TOLERANCE, check.errors(gradient)) == {}


def test_the_gradient_check_finds_one_wrong_part(check, gradient):
    wrong = gradient.copy()
    gradient_check.parts(SIZES, wrong)["0.inputs, keys"][:, 0] *= 0.7
    assert list(over(TOLERANCE, check.errors(wrong))) == ["0.inputs, keys"]


@pytest.mark.parametrize("options", [("--block", "16"), ("--block", "96", "--attention", "cublas")])
def test_other_ways_to_run_give_the_same_gradients(exact, check, options):
    assert over(TOLERANCE, check.errors(check.gradient_of(exact, options))) == {}


def test_it_learns_a_sentence_and_continues_it(exact, tmp_path):
    text, model = tmp_path / "text", tmp_path / "model"
    text.write_bytes(SENTENCE * 20)
    training = ["--steps", 120, "--rate", 0.006, "--held-out", 2]  # At a rate of 0.015, some seeds fail.
    lines = toolkit.run(
        [exact, "train", *SMALL, *training, "--text", text, "--save", model]
    ).stdout.splitlines()
    name, loss = lines[-1].split(": ")
    assert name == LOSS
    assert float(loss) < 0.5  # Guessing costs 8 bits, and knowing only the letters' frequencies 3.8.

    def sample(*options):
        return toolkit.run(
            [exact, "sample", "--load", model, "--prompt", "qui", "--length", 12, *options], text=False
        ).stdout

    assert sample("--temperature", 0) == SENTENCE[:15] + b"\n"
    assert sample("--temperature", 9, "--seed", 1) != sample("--temperature", 9, "--seed", 2)


def test_a_resumed_run_ends_as_an_unbroken_one_does(exact, tmp_path):
    training = [exact, "train", *SMALL, "--text", LICENSE, "--steps", 4, "--held-out", 1]
    whole = figures(*training, "--save", tmp_path / "whole")
    figures(*training, "--until", 2, "--save", tmp_path / "parts")
    assert (tmp_path / "parts").read_bytes() != (tmp_path / "whole").read_bytes()
    assert figures(*training, "--load", tmp_path / "parts", "--save", tmp_path / "parts")[LOSS] == whole[LOSS]
    assert (tmp_path / "parts").read_bytes() == (tmp_path / "whole").read_bytes()


def test_a_checkpoint_of_version_1_has_the_loss_that_the_reference_finds(exact):
    sizes, weights = checkpoint.load(VERSION_1)
    batch = reference.first_held_out_batch(LICENSE.read_bytes(), sizes.context, batch=3, batches=1)
    printed = figures(
        exact, "evaluate", "--load", VERSION_1, "--text", LICENSE, "--batch", 3, "--held-out", 1
    )
    assert float(printed[LOSS]) == pytest.approx(reference.bits_per_byte(sizes, weights, batch), rel=1e-3)


def with_field(content, index, value):
    return content[: 8 + 4 * index] + struct.pack("<i", value) + content[12 + 4 * index :]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: b"", "not a checkpoint"),
        (lambda content: b"some text, " * 9, "not a checkpoint"),
        (lambda content: content[:20], "cut short"),
        (lambda content: content[:-5], "cut short"),
        (lambda content: content + b"\0", "too long"),
        (lambda content: with_field(content, 0, 2), "it has version 2, and this program reads version 1"),
        (lambda content: with_field(content, 4, 0), "header is damaged"),
        (lambda content: content[:99] + bytes([content[99] ^ 1]) + content[100:], "checksum"),
    ],
)
def test_a_bad_checkpoint_is_refused_with_its_cause(exact, tmp_path, damage, cause):
    path = tmp_path / "damaged"
    path.write_bytes(damage(VERSION_1.read_bytes()))
    status, message = failure(exact, "sample", "--load", path)
    assert status == 1
    assert f"cannot load {path}" in message
    assert cause in message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["sample"], "sample needs --load"),
        (["train", "--block", 48], "16 or a multiple of 32"),
        (["train", "--heads", 5], "must divide the width"),
        (["train", "--attention", "flash"], "own, cublas or cublas-tf32"),
        (["train", "--batch", 4096], "too large"),
        (["train", "--load", VERSION_1, "--width", 64], "was made with --width 4"),
        (["train", "--load", VERSION_1, "--text", LICENSE, "--steps", 5], "has taken 20 steps already"),
        (["train", *SMALL, "--text", FILES / "missing"], "No such file"),
        (["train", *SMALL, "--text", FILES], "Is a directory"),
        (["train", "--text", toolkit.ROOT / ".gitignore"], "this context needs 5130"),
        (["train", *SMALL, "--text", LICENSE, "--save", FILES / "missing" / "model"], "cannot write"),
    ],
)
def test_bad_input_names_its_cause(exact, arguments, cause):
    assert cause in failure(exact, *arguments)[1]


def test_kernels_are_timed_on_the_default_text(exact):
    printed = figures(exact, "kernels", *SMALL, "--steps", 1)
    assert int(printed["text bytes"]) > 1e6
    for kernel in ("dense layers", "dotPairs", "weighScores", "mixEarlier", "mixLater", "gate", "stepBySign"):
        assert float(printed[f"{kernel} milliseconds"]) >= 0


def test_products_and_nonlinear_steps_are_rewritten_for_tensor_cores(rewritten, cuobjdump):
    kernels = kernels_on_tensor_cores(cuobjdump, rewritten)
    assert tiled_products("transformer", kernels) == {"dotPairs", "mixEarlier", "mixLater"}
    for kernel in ("normalise", "weighScores", "gate", "gateBackward", "crossEntropyBackward"):
        assert any(f"{len(kernel)}{kernel}" in name for name in kernels), kernel


@pytest.mark.parametrize("block", ["256", "16"])
def test_rewritten_gradients_are_close_but_not_the_same(rewritten, check, gradient, block):
    found = check.gradient_of(rewritten, ("--block", block))
    assert np.linalg.norm(found - gradient) > 1e-4 * np.linalg.norm(gradient)
    assert over(2 * TOLERANCE, check.errors(found)) == {}


def test_gradients_are_right_with_heads_of_the_real_width(gpu, exact, tmp_path):
    check = GradientCheck(gradient_check.SIZES, tmp_path)
    for attention in ("own", "cublas", "cublas-tf32"):
        assert over(TOLERANCE, check.errors(check.gradient_of(exact, ("--attention", attention)))) == {}


@pytest.mark.parametrize(("tool", "block"), [("memcheck", 256), ("memcheck", 16), ("racecheck", 256)])
def test_it_is_clean_under_the_sanitizer(sanitizer, exact, rewritten, tool, block):
    step = ["train", *TRANSFORMER, "--steps", 1, "--held-out", 1, "--text", LICENSE, "--block", block]
    toolkit.in_parallel(lambda program: toolkit.run_sanitized(tool, [program, *step]), (exact, rewritten))
