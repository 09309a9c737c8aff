"""The optimality conditions, recomputed in plain NumPy from the attributes that SVC also has."""

import itertools
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

# Past this many multiplications, distances come from inner products, which are quicker.
DIRECT_DISTANCES = 1e7


class Pair(NamedTuple):
    """One pair's rows, their labels (+1, -1), signed coefficients, and kernel sums."""

    rows: np.ndarray
    signs: np.ndarray
    coef: np.ndarray
    sums: np.ndarray
    intercept: float

    @property
    def objective(self):
        return self.signs @ self.coef - self.coef @ self.sums / 2

    def violation(self, ceilings):
        """The gap of the maximal violating pair of rows."""
        alpha, gradient, ceilings = (
            self.signs * self.coef,
            self.signs - self.sums,
            ceilings[self.rows],
        )
        grows, shrinks = alpha < ceilings * (1 - 1e-12), alpha > 0
        rises = np.where(self.signs > 0, grows, shrinks)
        falls = np.where(self.signs > 0, shrinks, grows)
        return max(gradient[rises].max(initial=-np.inf) - gradient[falls].min(initial=np.inf), 0)


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)


def kernel_values(model, A, B):
    if callable(model.kernel):
        return dense(model.kernel(A, B))
    if model.kernel == "linear":
        return dense(A @ B.T)
    gamma = model.gamma_ if hasattr(model, "gamma_") else model._gamma
    if model.kernel != "rbf":
        inner = gamma * dense(A @ B.T) + model.coef0
        return inner**model.degree if model.kernel == "poly" else np.tanh(inner)
    if A.shape[0] * B.shape[0] * A.shape[1] < DIRECT_DISTANCES:
        return np.exp(-gamma * cdist(dense(A), dense(B), "sqeuclidean"))
    a, b = (np.ravel((M.multiply(M) if sparse.issparse(M) else M * M).sum(axis=1)) for M in (A, B))
    return np.exp(gamma * (2 * dense(A @ B.T) - a[:, None] - b))


def pairs(model, X, y):
    """Yield each `Pair` of a fitted model, in order, with its first class as +1."""
    n_classes, numbers = len(model.classes_), np.searchsorted(model.classes_, y)
    flip = -1 if n_classes == 2 else 1
    coef = np.zeros((n_classes - 1, len(numbers)))
    coef[:, model.support_] = flip * dense(model.dual_coef_)
    members = [np.flatnonzero(numbers == c) for c in range(n_classes)]
    for number, (a, b) in enumerate(itertools.combinations(range(n_classes), 2)):
        rows = np.concatenate([members[a], members[b]])
        signs = np.where(numbers[rows] == a, 1, -1)
        own = np.concatenate([coef[b - 1, members[a]], coef[a, members[b]]])
        support = rows[own != 0]
        sums = [
            (
                X[np.ix_(strip, support)]
                if model.kernel == "precomputed"
                else kernel_values(model, X[strip], X[support])
            )
            @ own[own != 0]
            for strip in np.array_split(rows, len(rows) * len(support) // 10**7 + 1)
        ]
        yield Pair(rows, signs, own, np.concatenate(sums), flip * model.intercept_[number])


def ceilings(model, y, weights=1.0):
    """Each row's bound on alpha."""
    weights = weights * model.class_weight_[np.searchsorted(model.classes_, y)]
    return np.where(weights > 0, model.C, 0) * weights


def kkt_violations(model, X, y, weights=1.0):
    bounds = ceilings(model, y, weights)
    return np.array([pair.violation(bounds) for pair in pairs(model, X, y)])


def assert_optimal(model, X, y, weights=1.0, tol=None):
    """The model is feasible, meets the KKT conditions, and has intercepts that agree with them."""
    tol, bounds = model.tol if tol is None else tol, ceilings(model, y, weights)
    for pair in pairs(model, X, y):
        alpha, ceiling = pair.signs * pair.coef, bounds[pair.rows]
        assert np.all((alpha >= 0) & (alpha <= ceiling * (1 + 1e-12)))
        assert abs(pair.coef.sum()) <= 1e-12 * alpha.sum()
        assert pair.violation(bounds) <= tol
        margins = pair.signs * (pair.sums + pair.intercept)
        assert np.all(margins[alpha < ceiling * (1 - 1e-12)] >= 1 - tol)
        assert np.all(margins[alpha > 0] <= 1 + tol)
