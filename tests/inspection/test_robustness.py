import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_digits
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer

from sklearn_osh import NoiseCorrupter, ShiftCorrupter
from sklearn_osh.inspection import robustness_curve

X, y = load_digits(return_X_y=True)
MODEL = RidgeClassifier().fit(X, y)
SHIFTS = {"corrupter": ShiftCorrupter(), "param_name": "dx", "param_range": [0, 1, 3]}
ROLLED = [np.roll(X.reshape(-1, 8, 8), dx, axis=2).reshape(-1, 64) for dx in (0, 1, 3)]
ACCURACIES = [MODEL.score(images, y) for images in ROLLED]


def test_each_level_gets_the_score_on_images_so_corrupted():
    assert_array_equal(robustness_curve(MODEL, X, y, **SHIFTS), ACCURACIES)


def test_any_scoring_serves():
    expected = [f1_score(y, MODEL.predict(images), average="macro") for images in ROLLED]
    assert_array_equal(robustness_curve(MODEL, X, y, scoring="f1_macro", **SHIFTS), expected)


def test_a_pipeline_corrupts_whatever_its_when_and_nothing_given_is_changed():
    steps = make_pipeline(NoiseCorrupter(0), ShiftCorrupter(when="predict"))
    before = pickle.dumps((MODEL, steps))
    settings = SHIFTS | {"corrupter": steps, "param_name": "shiftcorrupter__dx"}
    assert_array_equal(robustness_curve(MODEL, X, y, **settings), ACCURACIES)
    assert pickle.dumps((MODEL, steps)) == before


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_data_frame_reaches_the_model_with_its_names(library):
    frame = pytest.importorskip(library).DataFrame({f"pixel{i}": X[:, i] for i in range(64)})
    model = RidgeClassifier().fit(frame, y)
    assert_array_equal(robustness_curve(model, frame, y, **SHIFTS), ACCURACIES)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"param_name": "amplitude"}, "Invalid parameter 'amplitude'"),
        ({"param_range": 3}, "param_range must be"),
        ({"corrupter": ShiftCorrupter}, "Pass a transformer"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(ValueError, match=message):
        robustness_curve(MODEL, X, y, **SHIFTS | settings)


def test_the_model_must_be_fitted():
    with pytest.raises(NotFittedError):
        robustness_curve(RidgeClassifier(), X, y, **SHIFTS)


def test_a_corrupter_that_works_in_place_leaves_the_images_alone():
    images, levels = X.copy(), {"param_name": "threshold", "param_range": [8, 8]}
    scores = robustness_curve(MODEL, images, y, corrupter=Binarizer(copy=False), **levels)
    assert_array_equal(images, X)
    assert_array_equal(scores, MODEL.score(X > 8, y))
