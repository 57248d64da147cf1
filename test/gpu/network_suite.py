"""The cases that the network's tests share."""

import itertools

import numpy as np

from programs.network.cases import Case, In, Out, round_to

ALL_INPUTS = (
    In("float", 0, 3, "sqrt"),
    In("float", 1e-40, 1e6, "log"),
    In("float", -500, 900, "asinh", 2.5),
    In("double", 1e9, 1e9 + 1),
    In("double", 1e-200, 1e100, "log"),
    In("double", -7, 3, "asinh", 0.1),
    In("double", 0, 1e50, "sqrt"),
    In("integer", 2**40, 2**40 + 100),
    In("integer", 1, 9, "equals", 4, values=(1, 4, 9)),
    In("float", 0.1, 0.7, "equals", 0.3, values=(0.1, 0.3, 0.7)),
    In("bool", 0, 1, values=(0, 1)),
    In("half", -2, 2),
    In("bfloat16", 1, 64),
    In("float", 0.1, 0.1),
)
ALL_OUTPUTS = (
    Out("float", "log", -1),
    Out("float", "asinh", 0.01, bypass=True),
    Out("float", low=0, high=1.5, bypass=True),
    Out("double", "log", 1, center=300),
    Out("double", "asinh", 1e100, low=-1e100),
    Out("double", center=1e9, high=1e9 + 1),
    Out("half"),
    Out("bfloat16"),
    Out("integer", center=2**40, scale=1e5),
    Out("integer", "classes", classes=(-1, 7, 2**33)),
    Out("bool", "classes", classes=(0, 1)),
    Out("bool", low=0, high=1),
)
TRANSFORMS = Case("transforms", 1, 16, "tanh", "split", ALL_INPUTS, ALL_OUTPUTS, doubt=True)

# For the guard in one comparison, and for a range that it cannot serve.
AWKWARD_ENDS = (In(low=0, high=1), In(low=0.1, high=2), In(low=-0.3, high=0.7), In(low=-3, high=0))

# Depth, width, features and outputs. Each meets another pair of activation and precision.
SIZES = [
    (2, 16, 4, 1),
    (1, 32, 1, 2),
    (3, 16, 5, 3),
    (2, 32, 7, 5),
    (4, 16, 25, 1),
    (1, 64, 3, 4),
    (2, 64, 8, 1),
    (3, 32, 2, 9),
    (1, 16, 6, 2),
]
KINDS = list(itertools.product(("relu", "tanh", "cubic"), ("half", "mixed", "split")))
CASES = [
    TRANSFORMS,
    Case("tensor_only", 2, 16, "tanh", per_thread=False),
    Case("linear_half", 0, 0, inputs=(In(),) * 3, outputs=(Out(),) * 2),
    Case("linear_split", 0, 0, precision="split", inputs=(In(),) * 9, outputs=(Out(bypass=True),) * 5),
    Case("square_half", 2, 16, "square", inputs=AWKWARD_ENDS, gain=0.8),
    Case("square_mixed", 1, 16, "square", "mixed", gain=0.8),
    Case("square_split", 1, 16, "square", "split", gain=0.8),
    Case("featureless", 0, 0, inputs=(In(low=1, high=1),)),
    Case("largest", 4, 64, "cubic", inputs=(In(),) * 64, outputs=(Out(),) * 64, doubt=True, gain=0.8),
    *(
        Case(
            f"{activation}_{precision}_{depth}x{width}",
            depth,
            width,
            activation,
            precision,
            (In(),) * features,
            (Out(),) * outputs,
        )
        for turn in (0, 4)
        for (activation, precision), (depth, width, features, outputs) in zip(
            KINDS, SIZES[turn:] + SIZES[:turn], strict=True
        )
    ),
]

# Some of its calls overflow fp16 in a hidden layer, and must not come out as finite numbers.
OVERFLOW = Case("overflow", 3, 16, gain=55)

CLEAN_ROWS = 1024
TAIL_ROWS = 3


def bad_values(spec):
    """Values of the input's type that lie outside its domain, the nearest ones among them."""
    if spec.type == "bool":
        return []
    if spec.type == "integer":
        return [spec.low - 1, spec.high + 1, -(2**62)] + [spec.low + 1] * bool(spec.values)
    if spec.type == "bfloat16":
        return [np.nan, np.inf, 2 * spec.high]
    real = {"half": np.float16, "float": np.float32, "double": np.float64}[spec.type]
    nearest = [np.nextafter(real(spec.low), real(-np.inf)), np.nextafter(real(spec.high), real(np.inf))]
    return [np.nan, np.inf, -np.inf, np.finfo(real).max, *nearest] + [
        round_to(spec.type, spec.low + 0.01)
    ] * bool(spec.values)


def rows_of(case):
    """Clean rows, the same with a bad value in every fifth, and a partial warp. Also which rows are bad."""
    clean = case.sample(CLEAN_ROWS)
    rows = np.concatenate([clean, clean, clean[:TAIL_ROWS]])
    is_bad = np.zeros(len(rows), bool)
    poisons = [(k, value) for k, spec in enumerate(case.inputs) for value in bad_values(spec)]
    for row, (k, value) in zip(range(CLEAN_ROWS, 2 * CLEAN_ROWS, 5), itertools.cycle(poisons)):
        rows[row, k], is_bad[row] = value, True
    return rows, is_bad


def assert_near_reference(case, rows, results):
    """`rows` are in the domain. Each of `results` says whether it is approximated, then its outputs."""
    expected, columns = case.reference(rows)
    tolerance = {"half": 8e-3, "mixed": 4e-3, "split": 2e-5}[case.precision]
    approximated = results[:, 0] == 1
    if case.doubt:
        margin = columns[:, -1] - case.candidate["doubt"]["threshold"]
        clear = np.abs(margin) > 5 * tolerance
        assert np.array_equal(approximated[clear], margin[clear] < 0)
        assert 0.02 < approximated.mean() < 0.98
    else:
        assert approximated.all()
    for spec, got, want in zip(
        case.outputs, results[approximated, 1:].T, expected[approximated].T, strict=True
    ):
        assert np.array_equal(got, round_to(spec.type, got))
        if spec.classes or spec.type in ("bool", "half", "bfloat16"):
            assert np.mean(got != round_to(spec.type, want)) < 0.02, spec
        else:
            spread = max(np.std(want), spec.scale / 2 if spec.transform == "linear" else 0)
            assert np.sqrt(np.mean((got - want) ** 2)) <= tolerance * spread, spec
