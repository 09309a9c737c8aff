"""Large pairs: shrinking, the cache and float32 change the route, and never the answer."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sklearn_osh import OSHClassifier
from tests.optimality import assert_optimal
from tests.problems import blobs


@pytest.mark.parametrize("shrinking", [True, False])
@pytest.mark.parametrize("cache_size", [0.001, 12, 1024])
@pytest.mark.parametrize("sizes", [[1500, 1500], [2950, 50]])
def test_any_cache_and_shrinking_reach_the_optimum(shrinking, cache_size, sizes):
    X, y = blobs(sizes, n_features=100, spread=0.1)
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
    X, y = blobs(sizes, n_features=110, spread=0.2)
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


def test_a_crowd_of_overlapping_rows_defeats_an_rbf_hard_margin_in_few_steps():
    X, y = blobs([10_000, 10_000], spread=0.7)
    with pytest.raises(ValueError, match="cannot be separated"):
        OSHClassifier(C=np.inf, max_iter=90_000).fit(X, y)


def test_a_thin_hard_margin_is_found_although_its_crowd_is_tried_first():
    X, y = blobs([1500, 1500], spread=1.5, n_features=3)
    assert_optimal(OSHClassifier(C=np.inf, gamma=1).fit(X, y), X, y)
