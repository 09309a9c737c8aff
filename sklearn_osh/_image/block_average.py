"""Lower the resolution of images by averaging blocks of pixels."""

import math

from numpy.typing import NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin

from ._blocks import average_blocks
from .base import ImageTransformer, for_each_tile
from .settings import check_pair
from .shape import Shape


class BlockAverage(ClassNamePrefixFeaturesOutMixin, ImageTransformer):
    """Replace each block of pixels by its mean.

    This is how Pontil and Verri take COIL's views from 128 x 128 to 32 x 32. Channels are averaged
    separately, and a block that overhangs the right or bottom edge averages the pixels that it has.

    Parameters
    ----------
    block_size : int or (int, int), default=4
        The side of a block, or its `(rows, columns)`.
    image_shape : tuple of int, default=None
        The `(height, width)` or `(height, width, channels)` of flat rows. Without it they are
        square grey images, or else, if under 64 values long, one line of pixels.

    Attributes
    ----------
    block_size_ : (int, int)
        The rows and columns of a block, cut to the image.
    image_shape_ : tuple of int
        The shape of one image seen in `fit`.
    output_shape_ : tuple of int
        The shape of one averaged image.
    n_features_in_ : int
        The number of values in one image.
    feature_names_in_ : ndarray of str
        The column names seen in `fit`, if there were any.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_osh import BlockAverage
    >>> images = np.arange(16).reshape(1, 4, 4)
    >>> BlockAverage(2).fit_transform(images)
    array([[[ 2.5,  4.5],
            [10.5, 12.5]]])
    """

    def __init__(
        self, block_size: int | tuple[int, int] = 4, *, image_shape: Shape | None = None
    ) -> None:
        self.block_size = block_size
        self.image_shape = image_shape

    def _fit(self, images: NDArray) -> Shape:
        rows, columns = check_pair(
            "block_size", self.block_size, "(rows, columns)", integer=True, at_least=1
        )
        height, width, *channels = self.image_shape_
        self.block_size_ = min(rows, height), min(columns, width)
        return math.ceil(height / rows), math.ceil(width / columns), *channels

    def _transform(self, images: NDArray, out: NDArray, fitting: bool) -> None:
        rows, columns = self.block_size_
        for_each_tile(images, lambda tile: average_blocks(images[tile], rows, columns, out[tile]))

    @property
    def _n_features_out(self) -> int:
        return math.prod(self.output_shape_)
