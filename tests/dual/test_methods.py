"""Each method reaches the optimum, and "auto" does so on ill-conditioned problems too."""

import warnings

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import load_breast_cancer
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from sklearn_osh import OSHClassifier
from sklearn_osh._pairs import large_pairs
from tests import differential
from tests.optimality import assert_optimal, kkt_violations, pairs
from tests.problems import KERNELS, blobs, counts

SOLVERS = ["auto", "smo", "lcp", "interior-point"]


@settings(max_examples=60)
@given(
    sizes=st.lists(st.integers(1, 40) | st.integers(170, 220), min_size=2, max_size=3),
    n_features=st.integers(1, 8),
    kernel=st.sampled_from(["linear", "poly", "rbf"]),
    C=st.sampled_from([0.01, 1, 30]),
    on_a_grid=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_all_methods_and_svc_reach_one_objective(sizes, n_features, kernel, C, on_a_grid, seed):
    X, y = blobs(sizes, n_features, seed=seed)
    X = np.round(X) if on_a_grid else X  # duplicates and ties make bases singular and degenerate
    common = KERNELS[kernel] | {"C": C, "tol": 1e-5}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        oracle = SVC(max_iter=100_000, **common).fit(X, y)
    assume(oracle.fit_status_ == 0)
    expected = [pair.objective for pair in pairs(oracle, X, y)]
    for solver in SOLVERS[: 4 if kernel == "linear" else 3]:
        model = OSHClassifier(solver=solver, **common).fit(X, y)
        assert_optimal(model, X, y)
        assert [pair.objective for pair in pairs(model, X, y)] == pytest.approx(expected, rel=1e-4)


# In the last three, rounding is largest at a long free row, or no free row can mend the sum.
@pytest.mark.parametrize("seed", [*range(150), 451, 4640, 607])
def test_random_problems_end_no_worse_than_svcs(seed):
    differential.compare(seed)


@pytest.mark.parametrize("kernel", KERNELS)
def test_pivoting_is_exact_whatever_the_tolerance(kernel):
    X, y = blobs([250, 250], spread=0.5)
    model = OSHClassifier(solver="lcp", tol=0.1, **KERNELS[kernel]).fit(X, y)
    assert_optimal(model, X, y, tol=1e-10)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("size", [20, 400])
def test_the_hard_margin_of_a_known_gap(solver, size):
    rng, y = np.random.default_rng(0), np.arange(2 * size) % 2
    X = rng.standard_normal((2 * size, 2))
    X[:, 0] = (2 * y - 1) * (0.05 + np.abs(X[:, 0]))
    X[:4] = [[-0.05, -1], [0.05, -1], [-0.05, 1], [0.05, 1]]
    model = OSHClassifier(kernel="linear", C=np.inf, solver=solver, tol=1e-6).fit(X, y)
    assert model.coef_[0] == pytest.approx([20, 0], abs=1e-4)
    assert model.margin_ == pytest.approx([0.1], rel=1e-5)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("size", [20, 400])
def test_inseparable_classes_are_named(solver, size):
    X, y = blobs([size] * 3, n_features=2, spread=0)
    X[y == 0] += 100
    with pytest.raises(ValueError, match="'ash' and 'elm' cannot be separated"):
        OSHClassifier(kernel="linear", C=np.inf, solver=solver).fit(
            X, np.array(["a", "ash", "elm"])[y]
        )


@pytest.mark.parametrize("size", [20, 400])
def test_one_row_with_both_labels_defeats_any_hard_margin(size):
    X, y = blobs([size, size], spread=5)
    with pytest.raises(ValueError, match="cannot be separated"):
        OSHClassifier(C=np.inf).fit(np.vstack([X, X[:1]]), np.append(y, 1 - y[0]))


def unscaled(n_rows):
    X, y = blobs([n_rows // 2] * 2, n_features=6, spread=0.5)
    return (X + 3) * np.logspace(-3, 3, 6), y


def contradictory(n_rows):
    X, y = blobs([n_rows // 3] * 2, n_features=8)
    return np.vstack([X, X[: n_rows // 3]]), np.append(y, 1 - y[: n_rows // 3])


def overlapping(n_features):
    return lambda n_rows: blobs([n_rows // 2] * 2, n_features, spread=0.5)


@pytest.mark.parametrize("n_rows", [200, 2000])
@pytest.mark.parametrize(
    ("problem", "setting"),
    [
        (unscaled, {"kernel": "linear"}),
        (overlapping(4), {"kernel": "linear", "C": 1e7}),
        (overlapping(2), {"kernel": "poly", "degree": 4, "gamma": 1, "coef0": 3, "C": 100}),
        (overlapping(2), {"C": 1e7}),
        (contradictory, {"C": 1e6}),
        (overlapping(4), {"kernel": "sigmoid", "gamma": 1, "C": 1e3}),
    ],
)
def test_ill_conditioned_problems_are_solved_in_few_steps(problem, setting, n_rows):
    X, y = problem(n_rows)
    model = OSHClassifier(**setting).fit(X, y)
    assert_optimal(model, X, y)
    assert model.n_iter_[0] < 500 * n_rows


@pytest.mark.parametrize("scale", [1e-3, 1, 10])
def test_the_interior_point_takes_tens_of_steps_at_any_scale(scale):
    X, y = load_breast_cancer(return_X_y=True)
    model = OSHClassifier(kernel="linear", solver="interior-point").fit(scale * X, y)
    assert_optimal(model, scale * X, y)
    assert model.n_iter_[0] < 60


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("n_features", [20, 300])
def test_the_interior_point_takes_sparse_and_wide_rows(form, n_features):
    X, y = counts([50, 50], n_features, 0.2)
    assert_optimal(OSHClassifier(kernel="linear", solver="interior-point").fit(form(X), y), X, y)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("size", [50, 400])
def test_max_iter_is_kept_and_reported(solver, size):
    X, y = blobs([size] * 2, spread=0.3)
    with pytest.warns(ConvergenceWarning, match="max_iter=3") as caught:
        model = OSHClassifier(kernel="linear", solver=solver, max_iter=3).fit(X, y)
    assert (model.n_iter_.tolist(), model.fit_status_) == ([3], 1)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("size", [50, 400])
@pytest.mark.parametrize("setting", [{"tol": 1e-25}, {"kernel": "linear", "C": 1e18}])
def test_what_rounding_hides_is_reported(size, setting):
    X, y = blobs([size] * 2, spread=0.3)
    with pytest.warns(ConvergenceWarning, match="rounding"):
        model = OSHClassifier(**setting).fit(X, y)
    assert np.isfinite(model.decision_function(X)).all()


def test_an_overflowing_kernel_is_refused():
    with pytest.raises(ValueError, match="overflows"):
        OSHClassifier(kernel="poly", degree=200, gamma=100).fit(*blobs([9, 9]))


def test_named_solvers_refuse_what_is_past_their_size():
    with pytest.raises(ValueError, match="2000 rows"):
        OSHClassifier(solver="lcp").fit(*blobs([1000, 1001]))
    with pytest.raises(ValueError, match="5000 features"):
        OSHClassifier(kernel="linear", solver="interior-point").fit(
            sparse.eye(5002), np.arange(5002) % 2
        )


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_interior_point_takes_more_features_than_rows_and_a_lower_rank(form):
    X, y = blobs([40, 40], 6, spread=0.3)
    X = form(X @ np.random.default_rng(0).normal(size=(6, 300)))
    assert_optimal(OSHClassifier(kernel="linear", solver="interior-point").fit(X, y), X, y)


@pytest.mark.parametrize("seed", range(3))
def test_pivoting_leaves_a_basis_that_is_nearly_singular(seed):
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.lognormal(10, 1, 1000), rng.normal(50, 20, 1000)])
    y = np.log(X[:, 0]) + rng.normal(size=1000) > 10
    assert_optimal(OSHClassifier(C=1e7, solver="lcp").fit(X, y), X, y)


def test_pivoting_takes_few_steps_for_each_row_on_a_thin_margin():
    X, y = blobs([500, 500], spread=0.3)
    model = OSHClassifier(C=np.inf, solver="lcp").fit(X, y)
    assert 400 < len(model.support_) <= model.n_iter_[0] < 3 * len(model.support_)
    assert_optimal(model, X, y)


@pytest.fixture
def interior_points(monkeypatch):
    """Each run's number of rows and of steps."""
    runs, solve = [], large_pairs.interior_point

    def spy(X, *arguments):
        coef, steps = solve(X, *arguments)
        runs.append((X.shape[0], steps))
        return coef, steps

    monkeypatch.setattr(large_pairs, "interior_point", spy)
    return runs


def test_an_optimum_with_one_class_wholly_at_its_bound_needs_no_pivots(interior_points):
    X, y = blobs([2800, 200], n_features=10, spread=0)
    model = OSHClassifier(kernel="linear", solver="interior-point").fit(X, y)
    assert_optimal(model, X, y)
    assert np.abs(model.coef_).max() < 1e-6
    assert interior_points == [(3000, model.n_iter_[0])]


def test_the_interior_point_gets_only_the_rows_that_smo_leaves_in_doubt(interior_points):
    X, y = blobs([2500, 2500], n_features=100, spread=0.2)
    assert_optimal(OSHClassifier(kernel="linear", C=0.3).fit(X, y), X, y)
    assert interior_points[0][0] < len(y) / 2


@pytest.mark.parametrize("seed", [1, 2, 5])
def test_a_very_long_first_row_does_not_stall_pivoting(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(400, 6)) * 10 ** rng.uniform(-1, 0.5, (400, 1))
    y = X[:, 0] / X[:, 0].std() + 0.5 * rng.normal(size=400) > 0
    X[0], y[0] = 4, False
    model = OSHClassifier(kernel="poly", degree=7, gamma=1, coef0=1, C=1e3, max_iter=100_000)
    assert kkt_violations(model.fit(X, y), X, y).max() <= model.tol
