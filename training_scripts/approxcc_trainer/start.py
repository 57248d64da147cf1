"""The first weights of a fit."""

import warnings

import numpy as np

from .cost import Design
from .network import Network
from .objective import Objective

START_ROWS = 1024
START_ITERATIONS = 40
# scikit-learn leaves its units nearly linear. Sharper ones differ more from each other, and refine faster.
SHARPENING = {"relu": 1.0, "square": 0.5, "cubic": 0.85, "tanh": 1.5}


def least_squares(objective: Objective) -> Network:
    """The network with no hidden layer."""
    basis = np.vstack([objective.features, np.ones(len(objective))]).T
    rows = []
    for target, weights in zip(objective.targets, objective.weights * np.sqrt(objective.mass), strict=True):
        weighted = basis * weights[:, None]
        rows.append(np.linalg.lstsq(weighted.T @ weighted, weighted.T @ (target * weights), rcond=1e-12)[0])
    return Network("relu", (np.array(rows),), 0)


def perceptron(design: Design, objective: Objective, bypass: bool, seed: int) -> Network:
    """A short run of scikit-learn's L-BFGS, which spreads the units over the data."""
    # Loading scikit-learn takes a second, which a linear region need not wait for.
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    warnings.filterwarnings("ignore", category=ConvergenceWarning)
    features = objective.features[:, :START_ROWS].T.astype(np.float64)
    targets = np.clip(objective.targets[:, :START_ROWS].T, -8, 8).astype(np.float64)
    model = MLPRegressor(
        hidden_layer_sizes=(design.width,) * design.depth,
        activation="relu" if design.activation == "relu" else "tanh",
        solver="lbfgs",
        max_iter=START_ITERATIONS,
        random_state=seed,
    ).fit(features * 2, targets[:, 0] if targets.shape[1] == 1 else targets)
    model.coefs_[0] *= 2  # Its first weights suit features of a wider spread than ours.
    *hidden, last = (np.vstack(layer).T for layer in zip(model.coefs_, model.intercepts_, strict=True))
    skipped = features.shape[1] if bypass else 0
    matrices = (
        *(matrix * SHARPENING[design.activation] for matrix in hidden),
        np.pad(last, ((0, 0), (0, skipped))),
    )
    return Network(design.activation, matrices, skipped)
