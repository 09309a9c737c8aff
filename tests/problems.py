"""Seeded problems for the tests."""

import numpy as np


def blobs(sizes, n_features=4, spread=1.0, seed=0):
    """Shuffled Gaussian clouds, one for each size; a small spread makes them overlap."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    centres = spread * rng.standard_normal((len(sizes), n_features))
    return centres[y] + rng.standard_normal((len(y), n_features)), y


def counts(sizes, n_features, density, seed=0):
    """Like `blobs`, but non-negative and mostly zero."""
    X, y = blobs(sizes, n_features, seed=seed)
    return np.abs(X) * (np.random.default_rng(seed + 1).random(X.shape) < density), y


KERNELS = {
    "linear": {"kernel": "linear"},
    "poly": {"kernel": "poly", "degree": 3, "coef0": 1.0},
    "rbf": {"kernel": "rbf"},
    "sigmoid": {"kernel": "sigmoid", "gamma": 0.01, "coef0": -0.5},
}
# Class sizes that take the shared path, decomposition, and both at once.
SIZES = {"small": [30, 40, 20], "large": [700, 500], "mixed": [15, 400, 25, 300]}
