"""Tells the user how a search is going: a bar on a terminal, a few plain lines elsewhere."""

import sys

from tqdm import tqdm

from .trial import Fit

FITS_PER_LINE = 8


class Progress:
    def __init__(self, name: str, verbose: bool = False) -> None:
        self._name, self._verbose = name, verbose
        self._count = 0
        self._best: Fit | None = None
        layout = "{desc} {bar:20} {elapsed}{postfix}"
        self._bar = tqdm(desc=f"fitting '{name}'", total=1.0, bar_format=layout, leave=False, disable=None)

    def note(self, text: str) -> None:
        tqdm.write(f"approxcc: fitting '{self._name}': {text}", file=sys.stderr)

    def tried(self, fit: Fit, spent: float) -> None:
        """`spent` is the share of the longest search that has gone by."""
        self._count += 1
        if self._best is None or fit.load < self._best.load:
            self._best = fit
        status = f"{self._count} networks tried; the best, {_summary(self._best)}"
        self._bar.n = min(spent, 1.0)
        self._bar.set_postfix_str(status)
        if self._verbose:
            self.note(f"{_summary(fit)} ({fit.float_load:.3g} before rounding), and costs {fit.cost:.1f} ps")
        elif self._bar.disable and self._count % FITS_PER_LINE == 0:
            self.note(status)

    def close(self) -> None:
        self._bar.close()


def _summary(fit: Fit) -> str:
    return f"{fit.trial.design}, has {fit.load:.3g} times the error allowed"
