"""Runs the trainer: `python -m approxcc_trainer --help`."""

import gc
import os
import signal
import sys

# Before NumPy loads: threads inside BLAS would oversubscribe a parallel build, and change the order of sums.
for _library in ("OPENBLAS", "OMP", "MKL"):
    os.environ[f"{_library}_NUM_THREADS"] = "1"

# Loading SciPy and scikit-learn is much of a small fit, and makes many objects but no garbage.
gc.set_threshold(100_000)

try:
    from .cli import main

    status = main(sys.argv[1:])
    gc.freeze()  # The exit need not search the libraries' objects for cycles.
    sys.exit(status)
except KeyboardInterrupt:
    print("approxcc: fitting was interrupted", file=sys.stderr, flush=True)
    # Dying of the signal itself ends the worker threads at once, and tells a calling shell to stop too.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.raise_signal(signal.SIGINT)
