"""A few of the generated regions: one of each kind."""

import pytest

from studies.generated import LEAST_FAST_SHARE, judge


@pytest.mark.parametrize("seed", [0, 1, 20, 3, 4, 11])
def test_a_generated_region_meets_its_budget_on_fresh_calls(seed):
    outcome = judge(seed, calls=20_000)
    assert outcome.is_accepted, outcome.note
    assert outcome.fast_share >= LEAST_FAST_SHARE
    assert 0 < outcome.load <= 1
