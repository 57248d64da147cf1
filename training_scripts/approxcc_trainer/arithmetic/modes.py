"""Finds the cheapest modes that meet the budget on some calls."""

from dataclasses import replace

import numpy as np

from ..acceptance import load
from ..cost import fallback_cost
from ..dataset import HeldOut
from ..samples import Rows
from .copy import Copy, Run

WANTED_LOAD = 0.9
LIKE_BLAME = 0.4  # Sites with this share of the largest blame are made more accurate together.
MOST_ROUNDS = 60
MOST_CHANGES = 120
COSTED_CALLS = 32


def cheapest(copy: Copy, loosens: bool) -> Copy:
    return replace(
        copy,
        modes="".join(each[0 if each[-1] == "t" and not loosens else -1] for each in copy.routine["sites"]),
    )


def slots_with_fallback(run: Run, exact_slots: float, deferred: bool) -> float:
    return run.slots + fallback_cost(float(run.declined.mean()), exact_slots, deferred)


class ModeSearch:
    def __init__(self, rows: Rows, exact_slots: float) -> None:
        self._calls, self._exact_slots = HeldOut(rows), exact_slots
        # Calls with no finite result run exactly in any arithmetic.
        self._fallback_as_written = fallback_cost(
            float(np.mean(~rows.usable[rows.typical])), exact_slots, False
        )

    def best(self, copy: Copy) -> tuple[Copy, float]:
        """With the slots of a call. Each operation is as written if nothing less will do."""
        has_tolerance = any(each[-1] == "t" for each in copy.routine["sites"])
        found = []
        for start in (cheapest(copy, loosens) for loosens in dict.fromkeys([has_tolerance, False])):
            raised, run = self._raised(start)
            if raised.modes.lower() != start.modes:
                raised, run = self._improved(raised, run)
            found.append((raised, self._slots(raised, run)))
        return min(found, key=lambda pair: pair[1])

    def checked(self, copy: Copy) -> tuple[Copy, Run]:
        """With a check wherever these calls come near the ends of float."""
        run = copy.run(self._calls.rows)
        modes = "".join(
            letter.upper() if is_at_risk else letter
            for letter, is_at_risk in zip(copy.modes, run.is_at_risk, strict=True)
        )
        copy, before = replace(copy, modes=modes), copy.modes
        return copy, run if modes == before else copy.run(self._calls.rows)

    def _slots(self, copy: Copy, run: Run) -> float:
        typical = replace(run, declined=run.declined[self._calls.rows.typical])
        return slots_with_fallback(typical, self._exact_slots, copy.job.deferred)

    def _meets_budget(self, copy: Copy, run: Run) -> bool:
        return load(copy.job, self._calls, run.outputs) <= WANTED_LOAD

    def _raised(self, copy: Copy) -> tuple[Copy, Run]:
        """Makes the operations that are most to blame more accurate, until the budget is met."""
        for done in range(MOST_ROUNDS + 3):
            copy, run = self.checked(copy)
            is_changed = np.array([letter != "w" for letter in copy.modes])
            if not self._meets_budget(copy, run):
                scores = run.blame
            elif self._slots(copy, run) > 1.2 * run.slots + self._fallback_as_written:
                scores = run.failures if run.failures.any() else run.blame
            else:
                break
            if not is_changed.any():
                break
            least = LIKE_BLAME * scores[is_changed].max() if done < MOST_ROUNDS else 0
            for site in np.flatnonzero(is_changed & (scores >= least)):
                letters = copy.routine["sites"][site]
                copy = copy.with_mode(int(site), letters[letters.index(copy.modes[site].lower()) - 1])
            copy = replace(copy, modes=copy.modes.lower())
        return copy, run

    def _improved(self, copy: Copy, run: Run) -> tuple[Copy, Run]:
        """Changes one site at a time: a site may have been raised in vain, or lie between two conversions."""
        few = self._calls.rows[self._calls.rows.typical][:COSTED_CALLS]
        slots = copy.run(few).slots
        changes = [
            (site, letter)
            for site, letters in enumerate(copy.routine["sites"])
            for letter in reversed(letters)
            if letter != copy.modes[site].lower()
            and (copy.modes[site].lower() != letters[-1] or letters == "wf")
        ]
        for site, letter in changes[:MOST_CHANGES]:
            other = copy.with_mode(site, letter)
            if (fewer := other.run(few).slots) >= slots:
                continue
            other, reached = self.checked(other)
            if self._meets_budget(other, reached) and self._slots(other, reached) < self._slots(copy, run):
                copy, run, slots = other, reached, fewer
        return copy, run
