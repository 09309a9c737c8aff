"""Predictions are those of float64 scores, however they are reached."""

import itertools
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_osh import OSHClassifier, TournamentMulticlass
from tests.optimality import kernel_values
from tests.problems import KERNELS, blobs


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("n_classes", "n_features"), [(3, 5), (70, 120)])
@pytest.mark.parametrize("n_samples", [1, 65, 700])
def test_scores_equal_the_plain_sum(kernel, n_classes, n_features, n_samples):
    X, y = blobs([240 // n_classes] * n_classes, n_features)
    probes = blobs([n_samples], n_features, seed=1)[0]
    model = OSHClassifier(decision_function_shape="ovo", **KERNELS[kernel]).fit(X, y)
    K, own = kernel_values(model, probes, model.support_vectors_), y[model.support_]
    by_class = [K[:, own == c] @ model.dual_coef_[:, own == c].T for c in range(n_classes)]
    pairs = itertools.combinations(range(n_classes), 2)
    expected = np.transpose([by_class[a][:, b - 1] + by_class[b][:, a] for a, b in pairs])
    assert_allclose(model.decision_function(probes), expected + model.intercept_, atol=1e-11)
    votes = model.set_params(decision_function_shape="ovr").decision_function(probes)
    assert_array_equal(model.predict(probes), votes.argmax(axis=1))


@pytest.mark.parametrize("kernel", ["poly", "rbf", "sigmoid"])
@pytest.mark.parametrize("wrap", [lambda model: model, TournamentMulticlass])
@pytest.mark.parametrize("n_features", [4, 120])
def test_samples_a_hair_from_the_boundary_fall_on_the_right_side(kernel, wrap, n_features):
    X, y = blobs([200] * 3, n_features, spread=0.5)
    model = wrap(OSHClassifier(**KERNELS[kernel])).fit(X, y)
    labels = model.predict(X)
    inside, outside = X[labels == 0][:60], X[labels != 0][:60]
    for _ in range(35):
        middle = (inside + outside) / 2
        is_inside = model.decision_function(middle).argmax(axis=1, keepdims=True) == 0
        inside, outside = np.where(is_inside, middle, inside), np.where(is_inside, outside, middle)
    assert np.all(model.predict(inside) == 0)
    assert np.all(model.predict(outside) != 0)


@pytest.mark.parametrize("wrap", [lambda model: model, TournamentMulticlass])
@pytest.mark.parametrize("settings", [{"kernel": "poly"}, {}, {"C": 1e-45}, {"C": 1e-44}])
def test_values_past_the_range_of_float32_are_predicted(wrap, settings):
    X, y = blobs([100] * 3)
    model = wrap(OSHClassifier(**settings)).fit(X, y)
    sizes = np.r_[np.logspace(-45, 45, len(X)), np.logspace(12, 14, len(X)), np.ones(len(X))]
    probes = np.tile(X, (3, 1)) * sizes[:, None]
    assert_array_equal(model.predict(probes), model.decision_function(probes).argmax(axis=1))


@pytest.mark.parametrize("method", ["predict", "decision_function", "matches"])
@pytest.mark.parametrize("kernel", ["linear", "precomputed"])
def test_scores_that_overflow_are_an_error(kernel, method):
    X, y = blobs([20] * 3)
    X = (X / 100 if kernel == "linear" else X @ X.T / 1e4).copy()
    model = TournamentMulticlass(OSHClassifier(kernel=kernel, C=1e4)).fit(X, y)
    with pytest.raises(ValueError, match="overflow"):
        getattr(model, method)(np.full_like(X[:1], 1e308) * (np.arange(X.shape[1]) < 30))


@pytest.mark.parametrize("cache_size", [1024, 1e-6])
def test_an_offset_moves_a_linear_models_intercept_alone(cache_size):
    X, y = blobs([50] * 3)
    plain = OSHClassifier(kernel="linear").fit(X, y)
    moved = OSHClassifier(kernel="linear", cache_size=cache_size).fit(X + 1e4, y)
    assert_allclose(moved.coef_, plain.coef_, atol=1e-9)
    assert_allclose(moved.decision_function(X + 1e4), plain.decision_function(X), atol=1e-8)


def test_predict_works_in_tiles():
    X, y = blobs([5] * 60, n_features=100)
    model, probes = OSHClassifier().fit(X + 50, y), np.tile(X + 50, (150, 1))
    tracemalloc.start()
    model.set_params(n_jobs=1).predict(probes)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < probes.nbytes / 2
