import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sklearn_osh import NoiseCorrupter, Occluder, ShiftCorrupter
from sklearn_osh._image import base

IMAGES = np.random.default_rng(0).uniform(0, 255, (20, 7, 9))
CORRUPTERS = [
    NoiseCorrupter(),
    NoiseCorrupter(distribution="gaussian", out_of_range="rescale"),
    ShiftCorrupter((-2, 2), dy=(-1, 1)),
    Occluder((1, 4), n_rows=1, n_columns=2),
]


@pytest.fixture(params=CORRUPTERS, ids=repr)
def corrupter(request):
    return clone(request.param).set_params(random_state=0)


def n_distinct(images):
    return len({image.tobytes() for image in images})


def test_neither_batching_nor_order_changes_the_fate_of_an_image(corrupter):
    together = corrupter.fit_transform(IMAGES)
    assert_array_equal([corrupter.transform(image[None])[0] for image in IMAGES], together)
    assert_array_equal(corrupter.transform(IMAGES[::-1])[::-1], together)


def test_repeats_differ_by_their_count_alone(corrupter):
    repeats = corrupter.fit(IMAGES).transform(IMAGES[[0] * 500])
    assert n_distinct(repeats) == 500
    assert_array_equal(corrupter.transform(IMAGES[[1, 0, 2, 1, 0, 0]])[[1, 4, 5]], repeats[:3])


def test_repeats_are_counted_across_tiles_and_threads(corrupter, monkeypatch):
    images = np.tile(IMAGES, (20, 1, 1))
    in_one_tile = corrupter.fit_transform(images)
    monkeypatch.setattr(base, "TILE_SIZE", 3 * images[0].size)
    assert_array_equal(corrupter.transform(images), in_one_tile)


def test_the_seed_decides(corrupter):
    first = corrupter.fit_transform(IMAGES)
    assert_array_equal(clone(corrupter).fit_transform(IMAGES), first)
    other = corrupter.set_params(random_state=1).fit_transform(IMAGES)
    assert n_distinct([*first, *other]) == 2 * len(IMAGES)


def test_without_a_seed_each_fit_draws_one(corrupter):
    first = corrupter.set_params(random_state=None).fit_transform(IMAGES)
    assert_array_equal(corrupter.transform(IMAGES), first)
    assert not np.array_equal(corrupter.fit_transform(IMAGES), first)


@pytest.mark.parametrize("values", [(0, 1), (0, 128), (0, 256), (-1, 1), (1, 1 + 1e-15)])
def test_images_that_differ_in_any_two_pixels_get_seeds_of_their_own(values):
    pairs = np.array(list(itertools.combinations(range(130), 2)))
    images = np.full((len(pairs), 1, 130), values[0], float)
    np.put_along_axis(images[:, 0], pairs, values[1], axis=1)
    blot = Occluder(130, random_state=0).fit(IMAGES.ravel()[:130].reshape(1, 1, 130))
    # A shared hash would make the later image a repeat, whose fate depends on the order.
    assert_array_equal(blot.transform(images[::-1])[::-1], blot.transform(images))


def test_negative_zero_is_zero():
    noise, zeros = NoiseCorrupter(1).fit(IMAGES), np.zeros_like(IMAGES)
    assert_array_equal(noise.transform(-zeros), noise.transform(zeros))


@pytest.mark.parametrize(
    ("when", "in_training", "in_testing"),
    [("always", True, True), ("fit", True, False), ("predict", False, True)],
)
def test_when_chooses_between_training_and_test_images(corrupter, when, in_training, in_testing):
    corrupted = corrupter.fit_transform(IMAGES)
    pipeline = make_pipeline(corrupter.set_params(when=when), FunctionTransformer())
    assert_array_equal(pipeline.fit_transform(IMAGES), corrupted if in_training else IMAGES)
    assert_array_equal(pipeline[0].transform(IMAGES), corrupted if in_testing else IMAGES)


def test_the_level_can_change_without_another_fit():
    noise = NoiseCorrupter(10).fit(IMAGES)
    assert_array_equal(noise.set_params(amplitude=0).transform(IMAGES), IMAGES)


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (NoiseCorrupter, "when", "test"),
        (NoiseCorrupter, "amplitude", -1),
        (NoiseCorrupter, "amplitude", np.nan),
        (NoiseCorrupter, "distribution", "normal"),
        (NoiseCorrupter, "out_of_range", None),
        (NoiseCorrupter, "value_range", 255),
        (NoiseCorrupter, "value_range", (255, 0)),
        (ShiftCorrupter, "dx", "1"),
        (ShiftCorrupter, "dx", (-1e308, 1e308)),
        (ShiftCorrupter, "dy", (1, 2, 3)),
        (ShiftCorrupter, "dy", np.inf),
        (ShiftCorrupter, "mode", "reflect"),
        (Occluder, "size", -1),
        (Occluder, "size", 2.5),
        (Occluder, "size", (4, 2)),
        (Occluder, "n_rows", 8),
        (Occluder, "n_columns", -1),
        (Occluder, "fill", "black"),
        (Occluder, "fill", None),
    ],
)
def test_fit_names_a_bad_setting(kind, name, value):
    with pytest.raises(ValueError, match=f"^{name} must be"):
        kind(**{name: value}).fit(IMAGES)
