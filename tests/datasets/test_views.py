import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from sklearn_osh.datasets import split_views

ANGLES = np.tile(np.arange(0, 360, 5), 2)


@pytest.mark.parametrize("every", [10, 30, 90.0])
def test_multiples_train_and_the_rest_test(every):
    train, test = split_views(ANGLES, every)
    assert_array_equal(train, np.flatnonzero(ANGLES % every == 0))
    assert_array_equal(test, np.flatnonzero(ANGLES % every != 0))


def test_rounding_does_not_move_a_view():
    train, _ = split_views(np.arange(100, dtype=np.float32) * np.float32(3.6), every=7.2)
    assert_array_equal(train, np.arange(0, 100, 2))


def test_the_split_serves_as_cv():
    y = np.repeat([0, 1], 72)
    scores = cross_val_score(KNeighborsClassifier(1), y[:, None], y, cv=[split_views(ANGLES)])
    assert list(scores) == [1]


@pytest.mark.parametrize(
    ("angles", "every", "message"),
    [
        (ANGLES, 0, "every must be"),
        (ANGLES, 5, "no views to test"),
        (ANGLES + 1, 10, "no views to train"),
        (ANGLES[None], 10, "one number a view"),
        ([0, np.nan], 10, "NaN"),
    ],
)
def test_a_useless_split_is_refused(angles, every, message):
    with pytest.raises(ValueError, match=message):
        split_views(angles, every)
