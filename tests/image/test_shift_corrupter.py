import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, stats

from sklearn_osh import ShiftCorrupter

SCIPY_MODES = {"wrap": "grid-wrap", "edge": "nearest", "constant": "grid-constant"}
shifts = st.integers(-12, 12) | st.floats(-12, 12)


@pytest.mark.parametrize("mode", SCIPY_MODES)
@given(
    shape=st.tuples(st.integers(1, 9), st.integers(1, 9), st.integers(1, 3)), dx=shifts, dy=shifts
)
def test_shifts_match_scipy(mode, shape, dx, dy):
    images = np.random.default_rng(0).uniform(0, 1, (2, *shape))
    expected = ndimage.shift(images, (0, dy, dx, 0), order=1, mode=SCIPY_MODES[mode])
    result = ShiftCorrupter(dx, dy=dy, mode=mode).fit_transform(images)
    assert_allclose(result, expected, atol=1e-12)


@pytest.mark.parametrize(("dx", "dy"), [(3, 0), (-2, 5), (10**15 + 1, -(10**15))])
def test_whole_shifts_are_exact(dx, dy):
    images = np.random.default_rng(0).normal(size=(3, 6, 7))
    result = ShiftCorrupter(dx, dy=dy).fit_transform(images)
    assert_array_equal(result, np.roll(images, (dy, dx), axis=(1, 2)))


def test_ranges_are_drawn_evenly_and_independently_for_each_image():
    dots = np.zeros((2000, 11, 11))
    dots[:, 5, 5] = 1
    moved = ShiftCorrupter((-1, 3), dy=(-4, 0), random_state=0).fit_transform(dots)
    dx, dy = (moved.sum(axis) @ np.arange(-5, 6) for axis in (1, 2))
    assert stats.kstest(dx, stats.uniform(-1, 4).cdf).pvalue > 0.001
    assert stats.kstest(dy, stats.uniform(-4, 4).cdf).pvalue > 0.001
    assert stats.pearsonr(dx, dy).pvalue > 0.001
