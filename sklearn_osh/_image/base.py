"""What the image transformers share: validation, the layout of the result, and threads."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, assert_all_finite
from sklearn.utils.validation import check_is_fitted, validate_data

from .._threads import slices, thread_team
from .._validation import all_or_nothing, flatten_images
from .shape import Shape, holds, image_shape_of, with_channels

# What the compiled loops read. Anything else is converted to the first.
PIXEL_TYPES = (np.float64, np.float32, np.uint8)
# Values in one task: enough to repay starting a thread, few enough to share out evenly.
TILE_SIZE = 2**20


def map_tiles[Result](images: NDArray, work: Callable[[slice], Result]) -> list[Result]:
    """Call `work` on slices that cover the images, in threads if there are several."""
    tiles = slices(len(images), max(TILE_SIZE // images[0].size, 1))
    if len(tiles) == 1:
        return [work(tiles[0])]
    with thread_team() as team:
        return team.map(work, tiles)


def for_each_tile(images: NDArray, work: Callable[[slice], Any]) -> None:
    """Check each tile for NaN and infinity, and call `work` on it while it is in the cache."""

    def check_and_work(tile: slice) -> None:
        values = images[tile]
        if not (values.dtype == np.uint8 or np.isfinite(values).all()):
            assert_all_finite(values, input_name="X")
        work(tile)

    map_tiles(images, check_and_work)


class ImageTransformer(TransformerMixin, BaseEstimator, ABC):
    """Subclasses see C-ordered arrays of shape `(n, height, width, channels)` only."""

    image_shape: Shape | None
    _takes_any_width = False

    @abstractmethod
    def _fit(self, images: NDArray) -> Shape:
        """Check the settings, learn from the images, and return the shape of one result."""

    @abstractmethod
    def _transform(self, images: NDArray, out: NDArray, fitting: bool) -> None:
        """Fill `out` by `for_each_tile`. `fitting` tells `fit_transform` from `transform`."""

    def fit(self, X: ArrayLike, y: Any = None) -> Any:
        """Check the settings and note the shape of the images.

        Parameters
        ----------
        X : array-like of shape (n, height, width), (n, height, width, channels) or (n, n_features)
            A stack of images, or one flat row for each.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The fitted transformer.
        """
        self._validate_and_fit(X)
        return self

    def fit_transform(self, X: ArrayLike, y: Any = None) -> NDArray:
        """Fit to the images and transform them.

        Parameters
        ----------
        X : array-like of shape (n, height, width), (n, height, width, channels) or (n, n_features)
            A stack of images, or one flat row for each.
        y : None
            Ignored.

        Returns
        -------
        X_new : ndarray
            Images for images and flat rows for flat rows: float32 for float32, else float64.
        """
        return self._result(*self._validate_and_fit(X), fitting=True)

    def transform(self, X: ArrayLike) -> NDArray:
        """Transform images of the shape seen in `fit`.

        Parameters
        ----------
        X : array-like of shape (n, height, width), (n, height, width, channels) or (n, n_features)
            A stack of images, or one flat row for each.

        Returns
        -------
        X_new : ndarray
            Images for images and flat rows for flat rows: float32 for float32, else float64.
        """
        check_is_fitted(self, "output_shape_")
        return self._result(*self._validate(X, reset=False), fitting=False)

    @all_or_nothing
    def _validate_and_fit(self, X: Any) -> tuple[NDArray, int]:
        images, ndim = self._validate(X, reset=True)
        if images.dtype != np.uint8:
            for_each_tile(images, work=lambda _tile: None)  # for the check alone
        self.output_shape_ = self._fit(images)
        return images, ndim

    def _validate(self, X: Any, reset: bool) -> tuple[NDArray, int]:
        """Return the images, with their values unchecked, and how many dimensions they came in."""
        if not hasattr(X, "shape"):
            X = np.asarray(X)
        sample_shape = tuple(X.shape[1:])
        if not reset and len(sample_shape) > 1 and not holds(sample_shape, self.image_shape_):
            raise ValueError(
                f"X holds images of shape {sample_shape}, but {type(self).__name__} was fitted on "
                f"shape {self.image_shape_}. Pass a stack of such images; for one, image[None]."
            )
        if reset or not self._is_plain(X):
            X = validate_data(
                self, flatten_images(X), reset=reset, dtype=PIXEL_TYPES, ensure_all_finite=False
            )
        if reset:
            self.image_shape_: Shape = image_shape_of(
                sample_shape, self.image_shape, any_width=self._takes_any_width
            )
        images = np.ascontiguousarray(X).reshape(len(X), *with_channels(self.image_shape_))
        return images, 1 + len(sample_shape)

    def _is_plain(self, X: Any) -> bool:
        """Tell whether `validate_data`, which costs more than one image, has nothing to do."""
        return (
            type(X) is np.ndarray
            and X.dtype in PIXEL_TYPES
            and X.ndim > 1
            and len(X) > 0
            and holds(X.shape[1:], self.image_shape_)
            and not hasattr(self, "feature_names_in_")
        )

    def _result(self, images: NDArray, ndim: int, fitting: bool) -> NDArray:
        shape = with_channels(self.output_shape_)
        dtype = np.float32 if images.dtype == np.float32 else np.float64
        out = np.empty((len(images), *shape), dtype)
        self._transform(images, out, fitting)
        return out.reshape(len(out), *((math.prod(shape),) if ndim == 2 else shape[: ndim - 1]))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
