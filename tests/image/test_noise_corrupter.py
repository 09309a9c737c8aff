import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from sklearn_osh import NoiseCorrupter

IMAGES = np.random.default_rng(0).integers(0, 256, (200, 16, 16), dtype=np.uint8)


def corrupt(images=IMAGES, **settings):
    return NoiseCorrupter(random_state=0, **settings).fit_transform(images)


@pytest.mark.parametrize(
    ("distribution", "law"), [("uniform", stats.uniform(-50, 100)), ("gaussian", stats.norm(0, 50))]
)
def test_noise_follows_its_law_and_never_wraps(distribution, law):
    noise = corrupt(amplitude=50, distribution=distribution) - IMAGES
    assert stats.kstest(noise.ravel(), law.cdf).pvalue > 0.001


def test_gaussian_noise_is_right_far_into_the_tails():
    noise = corrupt(np.zeros((1000, 64, 64)), amplitude=1, distribution="gaussian")
    edges = np.array([-np.inf, *np.linspace(-4.4, 4.4, 89), np.inf])
    expected = noise.size * np.diff(stats.norm.cdf(edges))
    assert stats.chisquare(np.histogram(noise, edges)[0], expected).pvalue > 0.001


@pytest.mark.parametrize("images", [IMAGES, np.zeros_like(IMAGES)], ids=["distinct", "repeated"])
def test_noise_is_uncorrelated_between_pixels_and_between_images(images):
    noise = (corrupt(images, amplitude=1) - images).reshape(len(images), -1)
    for rows in noise, noise.T:
        assert np.abs(np.triu(np.corrcoef(rows), 1)).max() < 5 / np.sqrt(rows.shape[1])


@pytest.mark.parametrize(("value_range", "bound"), [(None, 25.5), ((-500, 500), 100)])
def test_the_default_amplitude_is_a_tenth_of_the_range(value_range, bound):
    assert np.abs(corrupt(value_range=value_range) - IMAGES).max() == pytest.approx(bound, rel=1e-3)


def test_clip_moves_strays_to_the_ends_of_the_range():
    assert_array_equal(corrupt(out_of_range="clip"), corrupt().clip(0, 255))


def test_rescale_maps_each_image_that_strays_onto_the_range():
    expected = [
        np.interp(image, (image.min(), image.max()), (0, 255)) for image in corrupt(amplitude=200)
    ]
    assert_allclose(corrupt(amplitude=200, out_of_range="rescale"), expected, atol=1e-10)


def test_rescale_leaves_an_image_that_fits():
    settings = {"amplitude": 5, "value_range": (-10, 300)}
    assert_array_equal(corrupt(out_of_range="rescale", **settings), corrupt(**settings))
    assert_array_equal(corrupt(np.ones((2, 4)), out_of_range="rescale"), 1)


def test_rows_may_have_any_width():
    assert corrupt(np.eye(101)).shape == (101, 101)
