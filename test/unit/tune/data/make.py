"""Writes the files beside it with NumPy, Pillow and the trainer, as an independent reference.

Run it from the checkout: PYTHONPATH=training_scripts python test/unit/tune/data/make.py
"""

import json
from pathlib import Path

import numpy as np
from PIL import Image

from approxcc_trainer.metrics import METRICS, measure

HERE = Path(__file__).parent

# Each file holds the numbers from 0 to 23, in C's order.
numbers = np.arange(24)
np.save(HERE / "half.npy", numbers.astype("f2").reshape(2, 3, 4))
np.save(HERE / "fortran.npy", np.asfortranarray(numbers.astype(">i4").reshape(2, 3, 4)))
np.save(HERE / "complex.npy", numbers.astype("f4").view("c8"))
np.save(HERE / "fields.npy", np.array([(i, "ab", [i + 1, i + 2]) for i in numbers[::3]], "u1,U2,2f8"))
np.save(HERE / "scalar.npy", np.float64(0.25))
Image.fromarray(numbers.astype("u1").reshape(4, 6)).save(HERE / "grey.png")
Image.fromarray(numbers.astype("u2").reshape(4, 6)).save(HERE / "wide.png")
Image.fromarray(numbers.astype("u1").reshape(2, 3, 4)).save(HERE / "alpha.png")
Image.fromarray(numbers.astype("u1").reshape(2, 4, 3)).quantize(8).save(HERE / "palette.png")
Image.fromarray(numbers.astype("u1").reshape(2, 4, 3)).save(HERE / "colour.ppm")
Image.fromarray(numbers.astype("i4").reshape(4, 6)).save(HERE / "wide.pgm")

random = np.random.default_rng(0)
cases = []
for count, floor, unit in [(1, 0, 1), (7, 0, 1e200), (7, 0, 1e-200), (100, 0, 1), (101, 0.5, 1), (200, 0, 1)]:
    exact = random.normal(size=count).round(2) * unit
    approximate = np.where(random.random(count) < 0.3, exact, random.normal(size=count).round(2) * unit)
    cases.append((exact, approximate, floor))
cases += [
    (np.array([3, 4, np.nan, np.inf]), np.array([3, 5, np.nan, np.inf]), 0),
    (np.array([3, 4, np.nan, np.inf]), np.array([3, 4, 0, -np.inf]), 0),
    (np.array([3.0, 4]), np.array([3, np.nan]), 0),
    (np.zeros(2), np.array([0, 1.0]), 0),
    (np.zeros(2), np.zeros(2), 0),
]
lines = [
    {
        "floor": floor,
        "exact": " ".join(f"{value:.15g}" for value in exact),
        "approximate": " ".join(f"{value:.15g}" for value in approximate),
        "errors": {metric: repr(measure(metric, exact, approximate, floor)) for metric in METRICS},
    }
    for exact, approximate, floor in cases
]
(HERE / "metrics.json").write_text("[\n" + ",\n".join(map(json.dumps, lines)) + "\n]\n")
