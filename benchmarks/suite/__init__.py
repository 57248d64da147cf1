"""The suite's programs, and what each must reach on an H100. docs/benchmarks.md describes them."""

import math
from pathlib import Path

import references
from runner.benchmark import BUDGETS, Benchmark, Case
from runner.results import EXACT, Result, Target

from . import exact
from .programs import ImageFilter, Program

PUT_BUDGET = "0.15%"
OUTSIDE_GOALS = {"1%": (0.01, 50), "10%": (0.1, 8), "100%": (1, 0.9)}  # The share of calls, and the speed-up.
PUT_CASES = (
    *(
        Case(f"{name} out of range", ("--outside", str(share)), (EXACT, PUT_BUDGET))
        for name, (share, _) in OUTSIDE_GOALS.items()
    ),
    Case("2^28 calls", ("--calls", str(2**28)), (PUT_BUDGET,), tiny_arguments=()),
    Case("small", ("--calls", "1024"), (PUT_BUDGET,)),
    Case("small, deferred", ("--calls", "1024"), (PUT_BUDGET,), (("APPROXCC_DEFER_FROM", "0"),)),
)


def _floor_target(result: Result, budget: str, goal: float) -> Target:
    return Target(
        f"share of the memory floor at {budget}", result.builds[budget].floor_share or math.nan, goal, "%"
    )


def _put_targets(result: Result) -> list[Target]:
    usual = result.builds[PUT_BUDGET]
    large, small, deferred = (
        result.cases[name][PUT_BUDGET] for name in ("2^28 calls", "small", "small, deferred")
    )
    scaling = large.figures["calls"] / large.milliseconds / (usual.figures["calls"] / usual.milliseconds)
    delay = 1000 * (deferred.milliseconds - small.milliseconds) if "deferred" in usual.choice else math.nan
    return [
        Target(f"speed-up at {PUT_BUDGET}", result.speed_up(PUT_BUDGET), 200),
        _floor_target(result, PUT_BUDGET, 0.85),
        *(
            Target(
                f"speed-up with {name} out of range",
                result.speed_up(PUT_BUDGET, case=f"{name} out of range"),
                goal,
            )
            for name, (_, goal) in OUTSIDE_GOALS.items()
        ),
        Target("throughput at 2^28 calls, of that at 2^25", scaling, 0.9, "%"),
        Target("what deferring adds to a launch of 1,024 calls", delay, 10, " µs", at_most=True),
    ]


def _newton_targets(result: Result) -> list[Target]:
    # An exact choice is 1x give or take the noise, and must not pass for faster.
    return [Target("speed-up at 0.1%", result.speed_up("0.1%"), 1.02), _floor_target(result, "0.1%", 0.7)]


def _black_scholes_targets(result: Result) -> list[Target]:
    return [Target("speed-up at 0.1%", result.speed_up("0.1%"), 1.5)]


def _source(name: str) -> tuple[Path, ...]:
    return ((Path(__file__).parent / f"{name}.cu").resolve(),)


BENCHMARKS: tuple[Benchmark, ...] = (
    Program(
        name="put",
        title="American put",
        sources=_source("../put/put"),
        reference=references.american_put,
        budgets=(BUDGETS[0], PUT_BUDGET, *BUDGETS[1:]),
        cases=PUT_CASES,
        tuning_launches=10,
        own_targets=_put_targets,
    ),
    Program(
        name="binomial", title="Binomial options", sources=_source("binomial"), reference=exact.european_call
    ),
    Program(
        name="black_scholes_fp32",
        title="Black-Scholes, fp32",
        sources=_source("black_scholes"),
        metric="l1",
        reference=references.black_scholes,
    ),
    Program(
        name="black_scholes_fp64",
        title="Black-Scholes, fp64",
        sources=_source("black_scholes"),
        flags=("-DREAL=double",),
        metric="l1",
        reference=references.black_scholes,
        own_targets=_black_scholes_targets,
    ),
    Program(
        name="monte_carlo",
        title="Monte Carlo options",
        sources=_source("monte_carlo"),
        reference=exact.asian_call,
        tuning_launches=10,
    ),
    Program(
        name="newton",
        title="Newton's cubic solver",
        sources=_source("newton"),
        metric="l1",
        reference=references.cubic_root,
        own_targets=_newton_targets,
    ),
    Program(
        name="kinematics",
        title="Inverse kinematics, closed form",
        sources=_source("kinematics"),
        metric="l1",
        reference=references.joint_angles,
    ),
    Program(
        name="kinematics_iterative",
        title="Inverse kinematics, iterative",
        sources=_source("kinematics_iterative"),
        metric="l1",
        reference=exact.arm_pose,
    ),
    Program(
        name="triangles",
        title="Triangle intersection",
        sources=_source("triangles"),
        metric="mismatch",
        reference=exact.triangles_meet,
    ),
    ImageFilter(
        name="bilateral",
        title="Bilateral filter, 5x5",
        sources=_source("bilateral"),
        reference=exact.bilateral,
    ),
    ImageFilter(name="denoise", title="Denoising, 7x7", sources=_source("denoise"), reference=exact.denoise),
    Program(
        name="arc_length", title="Arc length", sources=_source("arc_length"), reference=exact.ellipse_arc
    ),
    Program(
        name="coulomb",
        title="Coulomb potential",
        sources=_source("coulomb"),
        reference=exact.cluster_potential,
    ),
    Program(
        name="gamma", title="Incomplete gamma", sources=_source("gamma"), reference=exact.incomplete_gamma
    ),
)
