"""Builds as a profile or a tuning makes them, so that a test can run one program in many ways."""

import json

RECORD, TIME = "record", "time"


def variables(folder, purpose, *, approximates=False):
    """With these in its environment, a compile builds for the trial."""
    plan = {"version": 1, "name": "test", "purpose": purpose, "fast_math": False, "settings": {}}
    (folder / "trial").write_text(json.dumps(plan | {"others": approximates}))
    return {"APPROXCC_TRIAL": str(folder / "trial")}
