import pickle
import tracemalloc

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.datasets import load_digits
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks

from sklearn_osh import (
    AugmentedClassifier,
    BlockAverage,
    NoiseCorrupter,
    Occluder,
    OSHClassifier,
    ShiftCorrupter,
)

IMAGES = np.random.default_rng(0).integers(0, 256, (12, 4, 6, 3), dtype=np.uint8)
LABELS = np.array(["bolt", "nut", "washer"] * 4)
DIGITS, NUMBERS = (array[:300] for array in load_digits(return_X_y=True))


class Recorder(ClassifierMixin, BaseEstimator):
    """Keeps what it is trained on, and hands back what it is asked about."""

    def fit(self, X, y, sample_weight=None):
        self.X_, self.y_, self.weights_, self.classes_ = X, y, sample_weight, np.unique(y)
        return self

    def predict(self, X):
        return X


def recording(n_copies=1, random_state=0, **augmenters):
    return AugmentedClassifier(
        Recorder(), list(augmenters.items()), n_copies=n_copies, random_state=random_state
    )


@pytest.mark.parametrize("augmenters", [None, [("noise", NoiseCorrupter())]])
def test_feature_names_are_checked(augmenters):
    model = AugmentedClassifier(augmenters=augmenters)
    estimator_checks.check_dataframe_column_names_consistency("AugmentedClassifier", model)


def test_the_originals_come_first_and_then_each_copy_with_its_labels_and_weights():
    model = recording([2, 0, 1], right=ShiftCorrupter(1), off=Occluder(), left=ShiftCorrupter(-1))
    seen = model.fit(IMAGES, LABELS, sample_weight=range(12)).estimator_
    assert_array_equal(seen.X_, np.concatenate([np.roll(IMAGES, dx, 2) for dx in (0, 1, 1, -1)]))
    assert_array_equal(seen.y_, list(LABELS) * 4)
    assert_array_equal(seen.weights_, list(range(12)) * 4)


def test_every_copy_differs_whatever_the_augmenters_own_when_and_seed():
    noise = NoiseCorrupter(when="predict", random_state=0)
    model = recording(3, noise=noise, steps=make_pipeline(ShiftCorrupter(0), noise))
    assert len(np.unique(model.fit(IMAGES, LABELS).estimator_.X_, axis=0)) == 7 * len(IMAGES)


def test_the_seed_decides():
    first, again, other = (
        recording(random_state=seed, noise=NoiseCorrupter()).fit(IMAGES, LABELS).estimator_.X_
        for seed in (0, 0, 1)
    )
    assert_array_equal(first, again)
    assert (first != other)[len(IMAGES) :].all()


def test_predictions_are_made_on_the_input_as_given():
    assert recording(noise=NoiseCorrupter()).fit(IMAGES, LABELS).predict(IMAGES) is IMAGES


def test_without_augmenters_the_input_is_passed_on():
    assert AugmentedClassifier(Recorder()).fit(IMAGES, LABELS).estimator_.X_ is IMAGES


@pytest.mark.parametrize(("given", "made"), [("u1", "f8"), ("f4", "f4"), ("f8", "f8")])
def test_only_float32_stays_float32(given, made):
    model = recording(noise=NoiseCorrupter()).fit(IMAGES.astype(given), LABELS)
    assert model.estimator_.X_.dtype == made


def test_the_enlarged_set_is_allocated_once():
    model = recording(40, noise=NoiseCorrupter())
    tracemalloc.start()
    model.fit(DIGITS, NUMBERS)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1.2 * model.estimator_.X_.nbytes


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_data_frame_keeps_its_names(library):
    frame = pytest.importorskip(library).DataFrame({f"pixel{i}": DIGITS[:, i] for i in range(64)})
    model = AugmentedClassifier(augmenters=[("shift", ShiftCorrupter())])
    expected = model.fit(DIGITS, NUMBERS).predict(DIGITS)
    assert_array_equal(model.fit(frame, NUMBERS).predict(frame), expected)
    assert_array_equal(model.feature_names_in_, frame.columns)


def test_sparse_rows_stay_sparse():
    model = recording(double=FunctionTransformer(lambda X: 2 * X))
    seen = model.fit(sparse.csr_array(DIGITS), NUMBERS).estimator_.X_
    assert_array_equal(seen.toarray(), np.vstack([DIGITS, 2 * DIGITS]))


def test_cross_validation_leaks_nothing():
    labels = np.random.default_rng(0).integers(2, size=len(DIGITS))
    model = AugmentedClassifier(KNeighborsClassifier(1), [("noise", NoiseCorrupter(0.1))])
    # One leaked copy would be its original's nearest neighbour, and give its random label away.
    assert cross_val_score(model, DIGITS, labels).mean() < 0.6


def test_a_grid_search_tunes_a_corrupter_and_the_classifier_together():
    X = np.vstack([DIGITS[:200], ShiftCorrupter(2).fit_transform(DIGITS[200:])])
    search = GridSearchCV(
        AugmentedClassifier(augmenters=[("shift", ShiftCorrupter())]),
        {"shift__dx": [-2, 0, 2], "estimator__gamma": [1, 1e-3]},
        cv=[(np.arange(200), np.arange(200, 300))],
    ).fit(X, NUMBERS)
    assert search.best_params_ == {"shift__dx": 2, "estimator__gamma": 1e-3}
    assert search.best_score_ > 0.9


def test_an_augmenter_is_replaced_by_name_and_the_callers_list_is_left():
    augmenters = [("blot", NoiseCorrupter())]
    model = AugmentedClassifier().set_params(augmenters=augmenters, blot=Occluder(), blot__size=2)
    assert clone(model).get_params()["blot__size"] == 2
    assert isinstance(augmenters[0][1], NoiseCorrupter)


def test_fit_changes_none_of_the_settings():
    model = recording(noise=NoiseCorrupter(when="fit"))
    before = pickle.dumps(model.get_params())
    assert pickle.dumps(model.fit(IMAGES, LABELS).get_params()) == before


def test_weights_reach_the_last_step_of_a_pipeline():
    model = recording(blot=Occluder()).set_params(
        estimator=make_pipeline(BlockAverage(), Recorder())
    )
    model.fit(IMAGES, LABELS, sample_weight=range(12))
    assert_array_equal(model.estimator_[-1].weights_, list(range(12)) * 2)


def test_weights_are_routed_to_the_copies():
    with sklearn.config_context(enable_metadata_routing=True):
        model = recording(noise=NoiseCorrupter()).set_fit_request(sample_weight=True)
        folds = cross_validate(
            model,
            IMAGES,
            LABELS,
            cv=KFold(2),
            scoring=lambda *_: 0,
            params={"sample_weight": np.arange(12)},
            return_estimator=True,
        )
    assert_array_equal(folds["estimator"][0].estimator_.weights_, list(range(6, 12)) * 2)


def test_scores_and_probabilities_are_those_of_the_classifier():
    bayes = AugmentedClassifier(GaussianNB()).fit(DIGITS, NUMBERS)
    assert_array_equal(bayes.predict_proba(DIGITS), bayes.estimator_.predict_proba(DIGITS))
    assert not hasattr(bayes, "decision_function")
    assert not hasattr(AugmentedClassifier(), "predict_proba")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"augmenters": NoiseCorrupter()}, "augmenters must be a list"),
        ({"augmenters": [NoiseCorrupter()]}, "augmenters must be a list"),
        ({"augmenters": [("a", NoiseCorrupter)]}, "Pass a transformer"),
        ({"augmenters": [("a", Occluder())] * 2}, "cannot be named 'a'"),
        ({"augmenters": [("a__b", Occluder())]}, "cannot be named 'a__b'"),
        ({"augmenters": [("n_copies", Occluder())]}, "cannot be named 'n_copies'"),
        ({"augmenters": [("blocks", BlockAverage(2))]}, "'blocks' turns X of shape"),
        ({"n_copies": -1}, "n_copies must be"),
        ({"n_copies": [1.5]}, "n_copies must be"),
        ({"n_copies": [1, 2]}, "one for each of the 1 augmenters"),
        ({"estimator": OSHClassifier(kernel="precomputed")}, "precomputed kernel cannot"),
    ],
)
def test_a_bad_setting_is_named_and_leaves_no_model(settings, message):
    model = AugmentedClassifier(**{"augmenters": [("noise", NoiseCorrupter())]} | settings)
    with pytest.raises(ValueError, match=message):
        model.fit(IMAGES, LABELS)
    with pytest.raises(NotFittedError):
        model.predict(IMAGES)


def test_labels_and_weights_must_match_the_samples():
    model = recording(noise=NoiseCorrupter())
    with pytest.raises(ValueError, match=r"inconsistent numbers of samples: \[12, 11\]"):
        model.fit(IMAGES, LABELS[1:])
    with pytest.raises(ValueError, match="X has 12 samples"):
        model.fit(IMAGES, LABELS, sample_weight=[1, 2])


def test_an_augmenter_that_works_in_place_starts_from_the_originals_each_time():
    images = IMAGES.astype(float)
    halve = FunctionTransformer(lambda X: np.divide(X, 2, out=X))
    model = AugmentedClassifier(OSHClassifier(C=1e-6), [("halve", halve)], n_copies=2)
    rows = model.fit(images, LABELS).estimator_.support_vectors_
    assert_array_equal(images, IMAGES)
    assert rows.sum() == 2 * images.sum()
