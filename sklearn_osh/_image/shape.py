"""The one rule for the shape of the images in an array."""

import math
from numbers import Integral
from typing import Any

type Shape = tuple[int, ...]

# Rows shorter than an 8 x 8 image are a small table, not a picture whose shape was forgotten.
SMALLEST_FLAT_IMAGE = 64


def image_shape_of(sample_shape: Shape, image_shape: Any, *, any_width: bool = False) -> Shape:
    """Return `(height, width)` or `(height, width, channels)` for samples of `sample_shape`.

    A stack has its own shape. Flat rows have `image_shape` if that is given, else they are square
    and grey if they can be, else one line of pixels if they are short or `any_width` is allowed.
    """
    if image_shape is not None:
        shape = _as_shape(image_shape)
        if not holds(sample_shape, shape):
            raise ValueError(
                f"image_shape={image_shape!r} does not match X, whose samples have shape "
                f"{sample_shape}. Pass the shape of one image; a stack of images needs none."
            )
        return shape
    if len(sample_shape) > 3:
        raise ValueError(
            f"The samples of X have shape {sample_shape}, which is not an image's. Pass "
            "(n, height, width), (n, height, width, channels) or flat rows."
        )
    if len(sample_shape) > 1:
        return sample_shape
    (width,) = sample_shape
    side = math.isqrt(width)
    if side * side == width:
        return side, side
    if any_width or width < SMALLEST_FLAT_IMAGE:
        return 1, width
    raise ValueError(
        f"Rows of {width} values are not square images. Pass image_shape, such as (32, 32, 3)."
    )


def holds(sample_shape: Shape, shape: Shape) -> bool:
    """Tell whether a sample of `sample_shape` is an image of `shape`, flat or not."""
    if len(sample_shape) == 1:
        return sample_shape[0] == math.prod(shape)
    return with_channels(sample_shape) == with_channels(shape)


def with_channels(shape: Shape) -> Shape:
    """Give a grey image its one channel."""
    return (*shape, 1) if len(shape) == 2 else shape


def _as_shape(image_shape: Any) -> Shape:
    if not (
        isinstance(image_shape, tuple | list)
        and len(image_shape) in (2, 3)
        and all(isinstance(length, Integral) and int(length) > 0 for length in image_shape)
    ):
        raise ValueError(
            "image_shape must be (height, width) or (height, width, channels) in positive "
            f"integers, not {image_shape!r}."
        )
    return tuple(map(int, image_shape))
