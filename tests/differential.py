"""OSHClassifier against SVC on random problems: `python -m tests.differential [COUNT [FIRST]]`."""

import sys
import time
import warnings
from collections import Counter

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from sklearn_osh import OSHClassifier
from tests.optimality import dense, kernel_values, kkt_violations, pairs

# SVC may never end, so it is stopped; any point that it reaches is feasible all the same.
SVC_STEPS = 20_000


def random_problem(seed):
    """Return samples, labels, weights and settings, with everything that troubles a solver."""
    rng = np.random.default_rng(seed)
    n_classes, n_features = rng.choice([2, 2, 3, 5]), int(10 ** rng.uniform(0, 2.2))
    n_rows, rank = int(10 ** rng.uniform(1, 3.2)), rng.integers(1, n_features + 1)
    y = np.append(
        np.arange(n_classes), rng.choice(n_classes, n_rows, p=rng.dirichlet([2] * n_classes))
    )
    X = 10 ** rng.uniform(-1, 1) * rng.standard_normal((n_classes, rank))[y]
    X = (X + rng.standard_normal(X.shape)) @ rng.standard_normal((rank, n_features)) / np.sqrt(rank)
    if rng.random() < 0.3:
        X += 10 ** rng.uniform(0, 3) * rng.standard_normal(n_features)
    if is_sparse := rng.random() < 0.25:
        X *= rng.random(X.shape) < rng.uniform(0.05, 0.8)
    X *= 10 ** rng.uniform(-6, 6, rng.choice([1, n_features])) if rng.random() < 0.5 else 1
    if rng.random() < 0.3:  # duplicates, often with another label
        X[rng.integers(len(y), size=n_rows // 4)] = X[rng.integers(len(y), size=n_rows // 4)]
    weights = np.ones(len(y))
    if rng.random() < 0.3:
        weights[n_classes:] = 10 ** rng.uniform(-2, 2, n_rows) * (rng.random(n_rows) < 0.8)
    settings = {
        "kernel": str(rng.choice(["linear", "linear", "poly", "rbf", "rbf", "sigmoid"])),
        "C": np.inf if rng.random() < 0.1 else 10 ** rng.uniform(-4, 7),
        "gamma": 10 ** rng.uniform(-2, 2) / (n_features * X.var() or 1),
        "degree": int(rng.integers(1, 6)),
        "coef0": float(rng.choice([0, 1])),
    }
    return sparse.csr_matrix(X) if is_sparse else X, y, weights, settings


def compare(seed):
    """Check one problem, and return how the fit ended."""
    X, y, weights, settings = random_problem(seed)
    ours = OSHClassifier(**settings)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            ours.fit(X, y, weights)
        except ValueError as error:
            if np.isinf(ours.C) and "cannot be separated" in str(error):
                return "inseparable"
            raise
    assert all(warning.category is ConvergenceWarning for warning in caught)
    assert np.isfinite(ours.decision_function(X)).all()
    K = np.abs(kernel_values(ours, dense(X), dense(X)))
    mass = max((K[:, p.rows] @ np.abs(p.coef)).max() for p in pairs(ours, X, y))
    if caught:
        assert np.finfo(float).eps * mass > ours.tol / 1000, "warned of a solvable problem"
        return "warned"
    # Near float64's limit, a plain sum's own rounding can pass tol; extended precision then rules.
    assert any(
        kkt_violations(ours, dense(X).astype(precision), y, weights).max() <= ours.tol
        for precision in (np.float64, np.longdouble)
    )
    if settings["kernel"] == "sigmoid":  # not concave, so optima are local
        return "optimal"
    kept = weights > 0  # SVC misnumbers its support vectors after a zero weight
    X_kept, y_kept = dense(X)[kept], y[kept]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            theirs = SVC(max_iter=SVC_STEPS, **settings | {"C": min(ours.C, 1e100)})
            theirs.fit(X_kept, y_kept, weights[kept])
        except ValueError:  # its coefficients overflowed
            return "optimal"
    for own, other in zip(pairs(ours, dense(X), y), pairs(theirs, X_kept, y_kept), strict=True):
        # By concavity, a violation of tol costs at most tol times the distance between the two.
        slack = ours.tol * (np.abs(own.coef).sum() + np.abs(other.coef).sum())
        assert own.objective >= other.objective - slack
    return "optimal"


def main(count=2000, first=0):
    outcomes, slowest = Counter(), (0.0, first)
    for seed in range(first, first + count):
        start = time.perf_counter()
        try:
            outcomes[compare(seed)] += 1
        except (AssertionError, ValueError) as error:
            outcomes["FAILED"] += 1
            print(f"Problem {seed} failed: {error!r}")
        slowest = max(slowest, (time.perf_counter() - start, seed))
    print(dict(outcomes), "The slowest took {:.1f} s: problem {}.".format(*slowest))
    return bool(outcomes["FAILED"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
