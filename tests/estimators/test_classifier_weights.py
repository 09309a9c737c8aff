import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_osh import OSHClassifier
from tests.optimality import assert_optimal
from tests.problems import SIZES, blobs


@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize("settings", [{}, {"class_weight": "balanced"}, {"kernel": "linear"}])
def test_a_weight_is_a_number_of_repeats(sizes, settings):
    X, y = blobs(SIZES[sizes])
    weights = np.random.default_rng(0).integers(0, 4, len(y))
    weighted = OSHClassifier(tol=1e-9, **settings).fit(X, y, weights)
    repeated = OSHClassifier(tol=1e-9, **settings).fit(X.repeat(weights, axis=0), y.repeat(weights))
    assert_allclose(weighted.decision_function(X), repeated.decision_function(X), atol=1e-6)
    assert_array_equal(weighted.support_vectors_, X[weighted.support_])
    assert_optimal(weighted, X, y, weights)


@pytest.mark.parametrize("absent", [[0], [2], [1, 3]])
@pytest.mark.parametrize("settings", [{"class_weight": "balanced"}, {"kernel": "linear"}])
@pytest.mark.parametrize("size", [30, 200])
def test_a_class_without_weight_stays_listed_and_is_never_predicted(absent, settings, size):
    X, y = blobs([size] * 4)
    kept = ~np.isin(y, absent)
    model = OSHClassifier(tol=1e-9, **settings).fit(X, y, kept)
    without = OSHClassifier(tol=1e-9, **settings).fit(X[kept], y[kept])
    assert model.classes_.tolist() == [0, 1, 2, 3]
    assert_array_equal(model.predict(X), without.predict(X))
    assert_array_equal(model.decision_function(X).argmax(axis=1), without.predict(X))


def test_a_hard_margin_ignores_rows_without_weight():
    model = OSHClassifier(kernel="linear", C=np.inf).fit([[0], [2], [3]], [0, 1, 0], [1, 5, 0])
    assert model.margin_ == pytest.approx([2])


@pytest.mark.parametrize(
    "weights", [[1, 1, -1, 1], [0, 0, 0, 0], [1, 1, 0, 0], [1, 1], [1, np.nan, 1, 1]]
)
def test_meaningless_weights_are_refused(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        OSHClassifier().fit(np.eye(4), [0, 0, 1, 1], weights)


def test_weights_are_routed():
    X, y = blobs([30, 30])
    weights = np.linspace(0, 3, 60)
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(
            StandardScaler().set_fit_request(sample_weight=False),
            OSHClassifier().set_fit_request(sample_weight=True),
        ).fit(X, y, sample_weight=weights)
    assert_optimal(pipeline[-1], pipeline[0].transform(X), y, weights)
