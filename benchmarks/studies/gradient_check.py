"""Checks a built transformer's gradients against central differences of the fp64 reference."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from harness import tools
from harness.tables import print_table
from harness.workspace import work_folder
from programs.transformer import checkpoint, reference
from programs.transformer.checkpoint import Architecture, Array

# Operands of the dense layers have 8 significant bits, which alone gives errors of about 1%.
TOLERANCE = 0.04
# Heads of the real width, and a context that ends in a partial tile.
SIZES = Architecture(context=72, width=96, layers=2, heads=2)
BATCH, DIRECTIONS, STEP = 2, 4, 1e-6


def parts(sizes: Architecture, flat: Array) -> dict[str, Array]:
    """Views so fine that a large gradient cannot hide a small one that is wrong."""
    views: dict[str, Array] = {}
    for name, view in sizes.split(flat).items():
        if name.endswith("inputs"):
            views |= {
                f"{name}, {role}": view[:, :, i] for i, role in enumerate(("queries", "keys", "values"))
            }
        elif name.endswith("up"):
            views |= {f"{name}, gates": view[:, 0], f"{name}, values": view[:, 1]}
        elif name.endswith("norm"):
            views |= {f"{name}, gain": view[0], f"{name}, bias": view[1]}
        else:
            views[name] = view
    return views


def random_weights(sizes: Architecture, random: np.random.Generator) -> Array:
    """Unlike initial weights, these have no ones or zeros that would hide a missing factor."""
    weights = random.normal(size=sizes.count())
    for name, view in parts(sizes, weights).items():
        if name.endswith(("gain", "bias")):
            view[...] = 0.3 * view + name.endswith("gain")
        elif name != "embedding":
            view /= np.sqrt(len(view))
    return reference.to_bf16(weights)


class GradientCheck:
    """Takes the differences once, along random directions in each part, for any number of builds."""

    def __init__(self, sizes: Architecture, folder: Path) -> None:
        self._sizes, self._folder = sizes, folder
        random = np.random.default_rng(1)
        weights, text = random_weights(sizes, random), random.bytes(40 * sizes.context)
        checkpoint.save(folder / "random.checkpoint", sizes, weights)
        (folder / "random.txt").write_bytes(text)
        batch = reference.first_held_out_batch(text, sizes.context, BATCH, batches=1)

        def slope(name: str, direction: Array) -> float:
            nudge = np.zeros_like(weights)
            parts(sizes, nudge)[name][...] = STEP * direction
            above, below = (reference.losses(sizes, weights + sign * nudge, batch).sum() for sign in (1, -1))
            return float(above - below) / (2 * STEP)

        self._directions = {
            name: random.normal(size=(DIRECTIONS, *view.shape))
            for name, view in parts(sizes, weights).items()
        }
        self._slopes = {
            name: np.array([slope(name, each) for each in directions])
            for name, directions in self._directions.items()
        }

    def gradient_of(self, program: Path, options: Sequence[str] = ()) -> Array:
        output = self._folder / "gradient.npy"
        output.unlink(missing_ok=True)
        files = ["--load", "random.checkpoint", "--text", "random.txt", "--output", output.name]
        tools.run([program.resolve(), "gradient", *files, "--batch", BATCH, *options], cwd=self._folder)
        return np.asarray(np.load(output)[:, 0])

    def errors(self, gradient: Array) -> dict[str, float]:
        """Estimates each part's l2 error: a vector's RMS slope along such directions is its norm."""
        errors = {}
        for name, view in parts(self._sizes, gradient).items():
            misses = np.tensordot(self._directions[name], view, view.ndim) - self._slopes[name]
            norm = float(np.linalg.norm(view))
            errors[name] = float(np.sqrt(np.mean(misses**2))) / norm if 0 < norm < np.inf else np.inf
        return errors


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("program", type=Path)
    parser.add_argument("options", nargs=argparse.REMAINDER, help="the program's, such as --block 16")


def run(options: argparse.Namespace) -> list[str]:
    with work_folder() as folder:
        check = GradientCheck(SIZES, folder)
        errors = check.errors(check.gradient_of(options.program, options.options))
    rows = ([name, f"{error:.2%}"] for name, error in (errors | {"worst": max(errors.values())}).items())
    print_table(f"Gradients, at a tolerance of {TOLERANCE:.0%}", ["Parameters", "`l2` error"], rows)
    return [f"the gradient of {name} is wrong" for name, error in errors.items() if error > TOLERANCE]
