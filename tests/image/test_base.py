import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from sklearn_osh import BlockAverage, NoiseCorrupter, Occluder, ShiftCorrupter
from sklearn_osh._image import base

TRANSFORMERS = [
    BlockAverage(2),
    NoiseCorrupter(random_state=0),
    ShiftCorrupter((-2, 2), dy=0.5, random_state=0),
    Occluder(3, n_rows=1, random_state=0),
]


@pytest.fixture(params=TRANSFORMERS, ids=lambda transformer: type(transformer).__name__)
def transformer(request):
    return clone(request.param)


@pytest.fixture
def images():
    return np.random.default_rng(0).integers(0, 128, (7, 6, 10, 3)).astype(float)


def test_flat_rows_give_the_flattened_result_of_their_stack(transformer, images):
    expected = transformer.fit_transform(images).reshape(7, -1)
    rows = images.reshape(7, -1)
    assert_array_equal(transformer.transform(rows), expected)
    transformer.set_params(image_shape=(6, 10, 3))
    assert_array_equal(transformer.fit_transform(rows), expected)


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i8", "f2", ">f8", "f4", object])
def test_the_same_values_give_the_same_floats_in_any_dtype(transformer, images, dtype):
    expected = transformer.fit_transform(images).astype("f4" if dtype == "f4" else "f8")
    result = transformer.transform(images.astype(dtype))
    assert result.dtype == expected.dtype
    assert_allclose(result, expected, rtol=1e-6 if dtype == "f4" else 0)


@pytest.mark.parametrize(
    "arrange", [np.asfortranarray, list, lambda images: np.repeat(images, 2, axis=2)[:, :, ::2]]
)
def test_the_layout_in_memory_does_not_matter(transformer, images, arrange):
    expected = transformer.fit_transform(images)
    assert_array_equal(transformer.transform(arrange(images)), expected)


def test_the_input_is_neither_changed_nor_shared(transformer, images):
    before = images.copy()
    images.flags.writeable = False
    assert not np.shares_memory(transformer.fit_transform(images), images)
    assert_array_equal(images, before)


def test_tiles_and_threads_do_not_change_the_result(transformer, images, monkeypatch):
    images[5] = images[0]
    expected = transformer.fit_transform(images)
    monkeypatch.setattr(base, "TILE_SIZE", 2 * images[0].size)
    assert_array_equal(transformer.fit_transform(images), expected)


def test_transform_leaves_the_transformer_as_it_was(transformer, images):
    before = pickle.dumps(transformer.fit(images))
    result = transformer.transform(images)
    assert pickle.dumps(transformer) == before
    assert_array_equal(pickle.loads(before).transform(images), result)


@pytest.mark.parametrize("shape", [(7, 6, 30), (7, 10, 6, 3), (7, 6, 9, 3), (6, 10, 3)])
def test_the_whole_shape_is_checked_against_that_of_fit(transformer, images, shape):
    with pytest.raises(ValueError, match=r"was fitted on shape \(6, 10, 3\)"):
        transformer.fit(images).transform(np.zeros(shape))


@pytest.mark.parametrize(("value", "message"), [(np.nan, "NaN"), (-np.inf, "infinity")])
@pytest.mark.parametrize("place", [0, 70, -1])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_pixels_must_be_finite(transformer, images, value, message, place, dtype):
    transformer.fit(images)
    images = images.astype(dtype)
    images[-1].flat[place] = value
    for method in transformer.transform, transformer.fit:
        with pytest.raises(ValueError, match=message):
            method(images)


def test_an_empty_stack_is_refused(transformer, images):
    with pytest.raises(ValueError, match="0 sample"):
        transformer.fit(images).transform(images[:0])


def test_a_failed_fit_leaves_the_transformer_unfitted(transformer, images):
    with pytest.raises(ValueError, match="image_shape"):
        transformer.set_params(image_shape=(5, 5)).fit_transform(images)
    assert not hasattr(transformer, "n_features_in_")
    with pytest.raises(NotFittedError):
        transformer.transform(images)
