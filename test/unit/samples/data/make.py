"""Writes this folder's NPY files with NumPy, so that the reader is tested against the real writer."""

from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
ROWS = [(0.25, -3, 7.0), (1.5, 4, 8.0), (-(2.0**-20), 100, 9.0)]

np.save(HERE / "plain.npy", np.array(ROWS))
np.save(HERE / "fortran.npy", np.asfortranarray(np.array(ROWS, ">f4")))
np.save(HERE / "objects.npy", np.array([[1, "a"]], object))

kinds = [("note", "U5"), ("Return", ">u8"), ("k", ">i2"), ("x", "<f2"), ("pair", [("v", "f4", (2,))])]
mixed = np.array([("it's", y, k, x, ([x, k],)) for x, k, y in ROWS], np.dtype(kinds, align=True))
np.save(HERE / "mixed.npy", mixed)

unwritten = np.array(0x7FF8000000AB5E17, np.uint64).view(float)
samples = np.array(
    [(0.5, 2.0, unwritten), (1.0, np.inf, 3.0)], [(n, "<f8") for n in ("a[i]", "return", "out:a[i]")]
)
np.save(HERE / "samples.npy", samples)
