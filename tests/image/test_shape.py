import pytest

from sklearn_osh._image.shape import image_shape_of


@pytest.mark.parametrize(
    ("sample_shape", "image_shape", "expected"),
    [
        ((9, 16), None, (9, 16)),
        ((9, 16, 3), None, (9, 16, 3)),
        ((9, 16), (9, 16), (9, 16)),
        ((144,), None, (12, 12)),
        ((144,), [9, 16], (9, 16)),
        ((3072,), (32, 32, 3), (32, 32, 3)),
        ((4,), None, (2, 2)),
        ((63,), None, (1, 63)),
    ],
)
def test_stacks_keep_their_shape_and_flat_rows_are_square_unless_told(
    sample_shape, image_shape, expected
):
    assert image_shape_of(sample_shape, image_shape) == expected


@pytest.mark.parametrize(
    ("sample_shape", "image_shape", "message"),
    [
        ((65,), None, "Rows of 65 values .* image_shape"),
        ((64,), (8, 9), r"image_shape=\(8, 9\) does not match .* \(64,\)"),
        ((9, 16), (16, 9), "does not match"),
        ((2, 2, 2, 2), None, "not an image's"),
        ((64,), 8, "image_shape must be"),
        ((64,), (64,), "image_shape must be"),
        ((64,), (-8, -8), "image_shape must be"),
        ((64,), (8.0, 8.0), "image_shape must be"),
    ],
)
def test_a_shape_that_cannot_be_is_named(sample_shape, image_shape, message):
    with pytest.raises(ValueError, match=message):
        image_shape_of(sample_shape, image_shape)
