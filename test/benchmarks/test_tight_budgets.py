"""Functions of one, three and twelve inputs, with no settings, against SciPy."""

import pytest

from studies.tight_budgets import judge


@pytest.mark.parametrize(
    ("name", "technique"), [("exponentialIntegral", "table"), ("kummer", "table"), ("clusterEnergy", "math")]
)
def test_it_meets_its_budget_and_most_calls_are_fast(name, technique, monkeypatch):
    monkeypatch.delenv("APPROXCC_TECHNIQUE", raising=False)
    found = judge(name, calls=8192)
    assert found.technique == technique
    assert 0 < found.error <= found.budget
    assert found.fast_share >= 0.95
