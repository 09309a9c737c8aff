import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

from sklearn_osh import Occluder


def hidden(shape, **settings):
    """Return masks of what is hidden in many images."""
    occluder = Occluder(fill=1, random_state=0, **settings)
    return occluder.fit_transform(np.zeros((3000, *shape))) == 1


def assert_even(outcomes, n_possible):
    counts = np.unique(outcomes, axis=0, return_counts=True)[1]
    assert len(counts) == n_possible
    assert stats.chisquare(counts).pvalue > 0.001


def test_the_window_is_a_square_anywhere_inside_the_image():
    masks = hidden((6, 9), size=4)
    corners = [np.argwhere(mask)[0] for mask in masks]
    assert all(m[y : y + 4, x : x + 4].all() for m, (y, x) in zip(masks, corners, strict=True))
    assert_array_equal(masks.sum(axis=(1, 2)), 16)
    assert_even(corners, 3 * 6)


def test_a_range_of_sizes_includes_both_ends():
    areas = hidden((8, 8), size=(0, 3)).sum(axis=(1, 2))
    assert set(areas) == {0, 1, 4, 9}
    assert_even(areas, 4)


def test_a_large_window_is_cut_to_the_image():
    assert_array_equal(hidden((3, 9), size=5).sum(axis=(1, 2)), 3 * 5)
    assert hidden((3, 9), size=50).all()


def test_any_set_of_distinct_lines_is_as_likely_as_another():
    masks = hidden((5, 6), size=0, n_rows=2, n_columns=3)
    rows, columns = masks.all(axis=2), masks.all(axis=1)
    assert_array_equal(masks, rows[:, :, None] | columns[:, None, :])
    assert_array_equal(rows.sum(axis=1), 2)
    assert_array_equal(columns.sum(axis=1), 3)
    assert_even(rows, math.comb(5, 2))
    assert_even(columns, math.comb(6, 3))


def test_every_line_can_be_hidden():
    assert hidden((5, 6), size=0, n_rows=5).all()


def test_all_channels_are_hidden_together():
    masks = hidden((6, 7, 3), size=2, n_rows=1, n_columns=1)
    assert_array_equal(masks.all(axis=3), masks.any(axis=3))


@pytest.mark.parametrize(("value_range", "low", "high"), [(None, 10, 199), ((-1, 1), -1, 1)])
def test_noise_is_uniform_over_the_range_and_the_rest_is_untouched(value_range, low, high):
    images = np.random.default_rng(0).integers(10, 200, (500, 8, 8), dtype=np.uint8)
    result = Occluder(value_range=value_range, random_state=0).fit_transform(images)
    noise = result[result != images]
    assert len(noise) == 500 * 16
    assert stats.kstest(noise, stats.uniform(low, high - low).cdf).pvalue > 0.001
