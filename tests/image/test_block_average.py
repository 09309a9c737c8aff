import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_osh import BlockAverage


def naive_average(images, rows, columns):
    means = [
        [
            images[:, top : top + rows, left : left + columns].mean(axis=(1, 2), dtype=float)
            for left in range(0, images.shape[2], columns)
        ]
        for top in range(0, images.shape[1], rows)
    ]
    return np.moveaxis(np.array(means), 2, 0)


@given(
    shape=st.tuples(st.integers(1, 3), st.integers(1, 20), st.integers(1, 40)),
    channels=st.sampled_from([(), (1,), (3,)]),
    block=st.tuples(st.integers(1, 22), st.integers(1, 9)),
    dtype=st.sampled_from([np.uint8, np.float32, np.float64]),
)
def test_each_block_averages_the_pixels_that_it_has(shape, channels, block, dtype):
    images = np.random.default_rng(0).uniform(0, 256, shape + channels).astype(dtype)
    average = BlockAverage(block)
    result, expected = average.fit_transform(images), naive_average(images, *block)
    assert result.shape == expected.shape == (len(images), *average.output_shape_)
    assert_allclose(result, expected, rtol=1e-7 if dtype == np.float32 else 1e-14)


def test_a_large_block_of_white_does_not_overflow():
    white = np.full((1, 600, 600), 255, np.uint8)
    assert_array_equal(BlockAverage(600).fit_transform(white), [[[255]]])


def test_feature_names_count_the_blocks():
    names = BlockAverage(4).fit(np.zeros((1, 8, 10))).get_feature_names_out()
    assert list(names) == [f"blockaverage{number}" for number in range(6)]


@pytest.mark.parametrize("block_size", [0, -1, 2.5, "4", None, (2,), (2, 0), (1, 2, 3)])
def test_a_bad_block_size_is_named(block_size):
    with pytest.raises(ValueError, match="block_size must be"):
        BlockAverage(block_size).fit(np.zeros((1, 8, 8)))
