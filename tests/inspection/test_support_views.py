import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from sklearn_osh import (
    AugmentedClassifier,
    BlockAverage,
    OSHClassifier,
    ShiftCorrupter,
    TournamentMulticlass,
)
from sklearn_osh.inspection import SupportViewsDisplay

pytestmark = pytest.mark.usefixtures("pyplot")

X, y = (array[:120] for array in load_digits(n_class=4, return_X_y=True))
SETTINGS = {"C": 100, "gamma": 1e-3, "tol": 1e-8}
RBF = OSHClassifier(**SETTINGS)
TWICE = [("same", ShiftCorrupter(0))]


@pytest.mark.parametrize(
    "model",
    [
        RBF,
        TournamentMulticlass(RBF),
        TournamentMulticlass(make_pipeline(BlockAverage(1), RBF)),
        AugmentedClassifier(RBF, TWICE),
        AugmentedClassifier(TournamentMulticlass(RBF), TWICE),
    ],
)
def test_the_views_are_the_support_vectors_of_the_pair_heaviest_first(model):
    rows = np.flatnonzero(np.isin(y, [1, 3]))
    peer = SVC(**SETTINGS).fit(X[rows], y[rows])
    display = SupportViewsDisplay.from_estimator(model.fit(X, y), X, y, classes=(3, 1))
    for side, signed in enumerate([peer.dual_coef_[0], -peer.dual_coef_[0]]):
        order = np.argsort(-signed)[: sum(signed > 0)]
        assert_array_equal(display.indices[side], rows[peer.support_[order]])
        assert_array_equal(display.views[side], X[display.indices[side]].reshape(-1, 8, 8))
        assert_allclose(display.shares[side], signed[order] / signed[order].sum(), atol=1e-5)


def test_colour_views_are_drawn_as_given_whatever_the_classifier_saw(pyplot):
    images = np.random.default_rng(0).integers(0, 256, (20, 4, 6, 3), dtype=np.uint8)
    labels = np.arange(20) % 2
    model = make_pipeline(BlockAverage(2), OSHClassifier()).fit(images, labels)
    ax = pyplot.gca()
    display = SupportViewsDisplay.from_estimator(model, images, labels, n_views=3, ax=ax)
    shown = [*display.indices[0][:3], *display.indices[1][:3]]
    assert_allclose([image.get_array() for image in ax.images], images[shown] / 255)


@pytest.mark.parametrize("rows", [slice(100), slice(None, None, -1)])
def test_other_data_than_the_training_set_is_refused(rows):
    with pytest.raises(ValueError, match="not the model's training set"):
        SupportViewsDisplay.from_estimator(RBF.fit(X, y), X[rows], y[rows], classes=(0, 1))


def test_another_classifier_is_refused():
    with pytest.raises(ValueError, match="need an OSHClassifier"):
        SupportViewsDisplay.from_estimator(SVC().fit(X, y), X, y, classes=(0, 1))
