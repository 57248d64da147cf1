"""The image filters' inputs: scikit-learn's two photographs, in grey, with noise."""

from pathlib import Path

import numpy as np

from programs.references import Array

STRIP = 32  # Columns.
NOISE = 0.04
LUMINANCE = (0.299, 0.587, 0.114)


def photograph(tuning: bool, tiny: bool) -> Array:
    """8-bit pixels. Both photographs are cut into strips, and the tuner gets every other one."""
    from sklearn.datasets import load_sample_images  # It takes a second to load.

    grey = np.hstack(load_sample_images().images) @ LUMINANCE / 255
    strips = grey[:, np.arange(grey.shape[1]) // STRIP % 2 == int(tuning)]
    if tiny:
        strips = strips[200:211, :37]
    noisy = strips + np.random.default_rng(int(tuning)).normal(0, NOISE, strips.shape)
    return np.asarray(np.rint(255 * noisy.clip(0, 1)), np.uint8)


def save_pgm(path: Path, pixels: Array) -> None:
    height, width = pixels.shape
    path.write_bytes(f"P5 {width} {height} 255\n".encode() + pixels.tobytes())
