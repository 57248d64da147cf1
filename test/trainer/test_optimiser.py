import numpy as np
import pytest

from approxcc_trainer.curvature import DenseCurvature, FactoredCurvature
from approxcc_trainer.derivatives import Pass
from approxcc_trainer.network import Network
from approxcc_trainer.objective import Objective
from approxcc_trainer.rounding import round_weights

CALLS = 600


def example(activation="tanh", smoothing=0.0, width=5):
    random = np.random.default_rng(0)
    matrices = tuple(
        random.normal(size=shape) * 0.5 for shape in [(width, 4), (width, width + 1), (2, width + 4)]
    )
    return Network(activation, matrices, 3, smoothing), random.uniform(-1, 1, (3, CALLS)), random


def objective_for(features, targets, power=2.0, hinged=False):
    flags, powers, knees = np.full((2, 1), hinged), np.full((2, 1), power), np.full((2, 1), 0.3)
    return Objective(
        features, targets, np.full_like(targets, 1.5), np.full(CALLS, 1 / CALLS), flags, powers, knees
    )


def differences(function, network):
    moves = np.eye(network.size) * 1e-7
    at = [
        [function(network.with_vector(network.vector() + sign * move)) for move in moves] for sign in (1, -1)
    ]
    return (np.array(at[0]) - np.array(at[1])) / 2e-7


@pytest.mark.parametrize(
    ("activation", "smoothing"), [("relu", 0), ("relu", 0.1), ("square", 0), ("cubic", 0), ("tanh", 0)]
)
@pytest.mark.parametrize(("power", "hinged"), [(1.0, False), (2.0, False), (6.0, False), (2.0, True)])
def test_the_gradient_matches_finite_differences(activation, smoothing, power, hinged):
    network, features, random = example(activation, smoothing)
    objective = objective_for(features, random.choice([-1.0, 1.0], (2, CALLS)), power, hinged)
    expected = differences(
        lambda each: objective.loss(objective.residuals(Pass(each, features).results)), network
    )
    evaluated = Pass(network, features)
    gradient = 2 * evaluated.gradient(objective.pull(objective.residuals(evaluated.results)))
    np.testing.assert_allclose(gradient, expected, atol=1e-5 * np.abs(expected).max())


@pytest.mark.parametrize(("kind", "tolerance"), [(DenseCurvature, 1e-9), (FactoredCurvature, 0.01)])
def test_the_solvers_invert_the_gauss_newton_matrix(kind, tolerance):
    network, features, random = example()
    stiffness = random.uniform(0.5, 2, (2, CALLS)) / CALLS
    jacobian = differences(lambda each: Pass(each, features).results.ravel(), network)
    matrix = (jacobian * stiffness.ravel()) @ jacobian.T + 0.01 * np.eye(network.size)
    wanted = random.normal(size=network.size)
    solved = kind(Pass(network, features), stiffness, random).solver(np.full(network.size, 0.01))(wanted)
    right = np.linalg.solve(matrix, wanted)
    assert (solved - right) @ matrix @ (solved - right) < tolerance * right @ matrix @ right


def test_rounding_in_turn_beats_rounding_to_nearest():
    network, features, random = example(width=16)
    targets = Pass(network, features).results
    rounded = round_weights(network, "half", objective_for(features, targets), random)
    for matrix in (*rounded.matrices[:-1], rounded.layers()[-1][0]):
        assert np.array_equal(matrix, matrix.astype(np.float16))
    nearest = network.with_vector(network.vector().astype(np.float16))
    errors = [np.linalg.norm(Pass(each, features).results - targets) for each in (rounded, nearest)]
    assert errors[0] < errors[1] / 4
