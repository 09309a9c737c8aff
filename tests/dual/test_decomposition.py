"""Large pairs: shrinking, the cache and float32 change the route, and never the answer."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from sklearn_osh import OSHClassifier
from sklearn_osh._pairs import large_pairs
from tests.optimality import assert_optimal, kkt_violations, pairs
from tests.problems import blobs


@pytest.mark.parametrize("shrinking", [True, False])
@pytest.mark.parametrize("cache_size", [0.001, 12, 1024])
@pytest.mark.parametrize("sizes", [[1500, 1500], [2950, 50]])
def test_any_cache_and_shrinking_reach_the_optimum(shrinking, cache_size, sizes):
    X, y = blobs(sizes, n_features=160, spread=0.08)
    model = OSHClassifier(shrinking=shrinking, cache_size=cache_size).fit(X, y)
    assert_optimal(model, X, y)
    assert model.n_iter_[0] < 5 * len(y)


@pytest.mark.parametrize(
    ("offset", "scale", "settings"),
    [
        (2.0**30, 1, {"gamma": 0.5}),
        (0, 1, {"gamma": 1e6}),
        (0, 1, {"gamma": 1e-7, "C": 1e6}),
        (0, 1, {"C": 1e5}),
        (0, 1, {"tol": 1e-10}),
        (0, 1e-25, {}),
        (0, 1e25, {}),
        (30, 1, {"kernel": "poly", "degree": 2, "gamma": 0.1}),
        (0, 1e8, {"kernel": "poly", "degree": 3, "gamma": 1, "C": 1e-50}),
    ],
)
def test_data_that_breaks_float32_is_solved_in_float64(offset, scale, settings):
    X, y = blobs([700, 700], spread=0.7)
    X = X * scale + [offset, 0, 0, 0]
    model = OSHClassifier(**settings).fit(X, y)
    assert_optimal(model, X, y)
    assert_array_equal(model.predict(X), model.decision_function(X) > 0)


def test_clusters_far_apart_keep_their_digits():
    X, y = blobs([500, 500], spread=0.7)
    X[::2, 0] += 1e7
    assert_optimal(OSHClassifier(gamma=0.5, tol=1e-8).fit(X, y), X, y)


@pytest.mark.parametrize("sizes", [[4000, 4000], [600] * 4, [40] * 30])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_model_is_the_same_on_any_number_of_threads(sizes, kernel):
    X, y = blobs(sizes, n_features=160, spread=0.17)
    first, *others = (OSHClassifier(kernel=kernel, C=0.3, n_jobs=n).fit(X, y) for n in (1, 2, 9))
    for other in others:
        assert_array_equal(other.dual_coef_, first.dual_coef_)
        assert_array_equal(other.intercept_, first.intercept_)
        assert np.array_equal(other.predict(X), first.predict(X))


def test_hundreds_of_rows_on_a_thin_margin_are_solved_alike_on_any_number_of_threads():
    X, y = blobs([1200, 900, 600], spread=0.3)
    one, many = (OSHClassifier(C=1e7, n_jobs=n).fit(X, y) for n in (1, 3))
    assert len(one.hyperplane(0, 1).margin_vectors) > 400
    assert_optimal(one, X, y)
    assert_array_equal(many.dual_coef_, one.dual_coef_)


def test_a_thousand_rows_on_a_thin_margin_are_solved():
    X, y = blobs([1100, 1100], n_features=6, spread=0.3)
    model = OSHClassifier(C=1e7).fit(X, y)
    assert len(model.hyperplane(0, 1).margin_vectors) > 900
    assert_optimal(model, X, y)


@pytest.mark.parametrize(("n_rows", "max_iter"), [(10_000, 90_000), (2500, 35_000)])
def test_crowds_of_overlapping_rows_defeat_an_rbf_hard_margin_in_few_steps(n_rows, max_iter):
    X, y = blobs([n_rows, n_rows], spread=0.7)
    with pytest.raises(ValueError, match="cannot be separated"):
        OSHClassifier(C=np.inf, max_iter=max_iter).fit(X, y)


def test_running_out_of_steps_in_a_crowd_leaves_a_model_of_all_rows():
    X, y = blobs([2500, 2500], spread=0.7)
    for max_iter in 15_000, 16_000:
        with pytest.warns(ConvergenceWarning, match="max_iter"):
            model = OSHClassifier(C=np.inf, max_iter=max_iter).fit(X, y)
        assert model.kkt_violation_[0] < 1000


def test_a_working_set_takes_costly_values_from_the_cache(monkeypatch):
    X, y = blobs([1500, 1500], n_features=160, spread=0.08)
    made, make = [], large_pairs.Decomposition
    monkeypatch.setattr(large_pairs, "Decomposition", lambda *a: made.append(make(*a)) or made[-1])
    for cache_size in 0.001, 1024:
        OSHClassifier(cache_size=cache_size).fit(X, y)
    without_cache, with_cache = (solver.n_values[2] for solver in made)
    assert with_cache < 0.7 * without_cache


def test_support_vectors_are_rechecked_at_half_price_on_any_number_of_threads(monkeypatch):
    X, y = blobs([1300, 1300], n_features=100, spread=0.05)
    made, make = [], large_pairs.Decomposition
    monkeypatch.setattr(large_pairs, "Decomposition", lambda *a: made.append(make(*a)) or made[-1])
    one, many = (OSHClassifier(C=100, n_jobs=n).fit(X, y) for n in (1, 5))
    assert len(one.support_) > 32 * 64  # so strands take several tiles
    assert made[0].n_values[1] < 0.6 * len(one.support_) ** 2
    assert_array_equal(many.dual_coef_, one.dual_coef_)
    assert_array_equal(many.intercept_, one.intercept_)
    assert_optimal(one, X, y)


def test_a_thin_rbf_hard_margin_is_found_and_not_refused():
    X, y = blobs([1500, 1500], spread=1.5, n_features=3)
    assert_optimal(OSHClassifier(C=np.inf, gamma=1).fit(X, y), X, y)


@pytest.mark.parametrize("cache_size", [0.001, 1024])
@pytest.mark.parametrize("n_features", [3, 160])
def test_a_rough_gradient_lies_within_its_doubt(monkeypatch, cache_size, n_features):
    X, y = blobs([1500, 1500], n_features, spread=1 / np.sqrt(n_features))
    X[::500] *= 8  # outliers, whose errors are far above the usual
    made, make = [], large_pairs.Decomposition
    monkeypatch.setattr(large_pairs, "Decomposition", lambda *a: made.append(make(*a)) or made[0])
    model = OSHClassifier(cache_size=cache_size).fit(X, y)
    (pair,), (gradient, doubt) = pairs(model, X, y), made[0].gradient
    errors = np.abs(gradient - (pair.signs - pair.sums))
    assert np.mean(errors > 1e-8) > 0.5  # most rows were never recomputed
    assert np.all(errors <= doubt + 1e-10)


@pytest.mark.parametrize("n_rows", [127, 128, 129, 1025])
@pytest.mark.parametrize("max_iter", [1, 20, -1])
def test_the_reported_violation_is_that_of_the_worst_two_rows(n_rows, max_iter):
    X, y = blobs([n_rows - 60, 60], spread=0.5)
    X = X.round()  # for ties
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model = OSHClassifier(solver="smo", max_iter=max_iter).fit(X, y)
    assert_allclose(model.kkt_violation_, kkt_violations(model, X, y), atol=1e-10)
