import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from sklearn_osh import AugmentedClassifier, BlockAverage, OSHClassifier, TournamentMulticlass
from sklearn_osh.inspection import HyperplaneDisplay

pytestmark = pytest.mark.usefixtures("pyplot")

X, DIGITS = (array[:120] for array in load_digits(n_class=4, return_X_y=True))
y = np.array(list("abcd"))[DIGITS]
PAIR = np.isin(y, ["b", "d"])
LINEAR = OSHClassifier(kernel="linear", tol=1e-8)
PEER = SVC(kernel="linear", tol=1e-8)


@pytest.mark.parametrize(("classes", "sign"), [(("b", "d"), 1), (("d", "b"), -1)])
@pytest.mark.parametrize(
    "model",
    [
        LINEAR,
        TournamentMulticlass(LINEAR),
        TournamentMulticlass(make_pipeline("passthrough", PEER)),
        GridSearchCV(AugmentedClassifier(LINEAR), {}, cv=2),
    ],
)
def test_the_hyperplane_is_that_of_the_pair_alone(model, classes, sign):
    peer = PEER.fit(X[PAIR], y[PAIR])
    display = HyperplaneDisplay.from_estimator(model.fit(X, y), X[:5], classes=classes)
    assert_allclose(display.image_.get_array(), sign * peer.coef_.reshape(8, 8), atol=1e-6)
    ends = [line.get_ydata()[-1] for line in display.lines_]
    assert_allclose(ends, sign * peer.decision_function(X[:5]), atol=1e-4)


def test_the_sums_start_at_b_and_take_the_largest_weights_first():
    model = RidgeClassifier().fit(X[PAIR], y[PAIR])
    (sums,) = HyperplaneDisplay.from_estimator(model, np.ones((1, 64))).partial_sums
    assert_allclose(sums[0], model.intercept_)
    assert_allclose(np.diff(sums), sorted(model.coef_.ravel(), key=abs)[::-1], atol=1e-12)


@pytest.mark.parametrize("shape", [(-1, 4, 8, 2), (-1, 64)])
def test_w_has_the_shape_that_the_pipeline_gives_it(shape):
    model = make_pipeline(BlockAverage(2, image_shape=(4, 8, 2)), LINEAR).fit(X.reshape(shape), y)
    display = HyperplaneDisplay.from_estimator(model, X[:1].reshape(shape), classes=("a", "b"))
    assert display.coef.shape == (2, 4, 2)
    assert_array_equal(display.image_.get_array()[:, 4:], display.coef[..., 1])


@pytest.mark.parametrize("n_axes", [1, 2])
def test_it_draws_on_the_callers_axes(pyplot, n_axes):
    figure, ax = pyplot.subplots(ncols=n_axes)
    display = HyperplaneDisplay(np.eye(2), np.ones((1, 5)), ("a", "b")).plot(ax)
    assert display.figure_ is figure
    assert len(pyplot.get_fignums()) == 1


@pytest.mark.parametrize(
    ("model", "classes", "message"),
    [
        (LINEAR, None, "two of the model's 4 classes"),
        (LINEAR, ("a", "a"), "two of the model's 4 classes"),
        (LINEAR, ("a", "z"), "two of the model's 4 classes"),
        (OSHClassifier(), ("a", "b"), "has no hyperplane"),
        (RidgeClassifier(), ("a", "b"), "has no hyperplane"),
        (BlockAverage(), ("a", "b"), "must end in a classifier"),
    ],
)
def test_a_model_without_that_hyperplane_is_refused(model, classes, message):
    with pytest.raises(ValueError, match=message):
        HyperplaneDisplay.from_estimator(model.fit(X, y), X, classes=classes)


def test_the_model_must_be_fitted_on_such_images():
    with pytest.raises(NotFittedError):
        HyperplaneDisplay.from_estimator(OSHClassifier(), X)
    with pytest.raises(ValueError, match="X has 16 features, but the model takes 64"):
        HyperplaneDisplay.from_estimator(LINEAR.fit(X[PAIR], y[PAIR]), X[:, :16])


def test_extracted_features_are_not_drawn_as_an_image():
    model = make_pipeline(PCA(16), LINEAR).fit(X, y)
    assert HyperplaneDisplay.from_estimator(model, X[:2], classes=("b", "d")).coef.shape == (1, 16)
