"""Hide parts of images."""

from functools import partial
from typing import Any

from numpy.typing import NDArray

from .._validation import check_number
from ._occlusions import occlude
from .corrupter import Corrupter, Corruption
from .settings import check_range, value_range_of
from .shape import Shape


class Occluder(Corrupter):
    """Hide a square window and whole rows and columns, placed at random in each image.

    Parameters
    ----------
    size : int or (int, int), default=4
        The side of the window, or an inclusive `(low, high)` range from which it is drawn for each
        image; 0 for no window. The window lies inside the image, and is cut to fit it.
    n_rows : int, default=0
        How many different rows to hide.
    n_columns : int, default=0
        How many different columns to hide.
    fill : "noise" or float, default="noise"
        What hidden values become: uniform noise over the range, or this number.
    value_range : (float, float), default=None
        The values of black and white. By default, the least and greatest seen in `fit`.
    when : {"always", "fit", "predict"}, default="always"
        Which calls corrupt: all, `fit_transform` only (a pipeline's training images), or
        `transform` only (its test images). The others return the images as floats.
    image_shape : tuple of int, default=None
        The `(height, width)` or `(height, width, channels)` of flat rows. Without it they are
        square grey images, or else, if under 64 values long, one line of pixels.
    random_state : int, RandomState or None, default=None
        Gives `seed_`. What then happens to an image depends only on that seed, the image's values
        and how many equal images precede it in the batch.

    Attributes
    ----------
    value_range_ : (float, float)
        The range in use.
    seed_ : int
        The seed drawn in `fit`.
    image_shape_, output_shape_ : tuple of int
        The shape of one image, before and after.
    n_features_in_ : int
        The number of values in one image.
    feature_names_in_ : ndarray of str
        The column names seen in `fit`, if there were any.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_osh import Occluder
    >>> black = np.zeros((3, 8, 8))
    >>> Occluder(4, fill=1).fit_transform(black).sum(axis=(1, 2))
    array([16., 16., 16.])
    """

    def __init__(
        self,
        size: int | tuple[int, int] = 4,
        *,
        n_rows: int = 0,
        n_columns: int = 0,
        fill: str | float = "noise",
        value_range: tuple[float, float] | None = None,
        when: str = "always",
        image_shape: Shape | None = None,
        random_state: Any = None,
    ) -> None:
        self.size = size
        self.n_rows = n_rows
        self.n_columns = n_columns
        self.fill = fill
        self.value_range = value_range
        self.when = when
        self.image_shape = image_shape
        self.random_state = random_state

    def _fit(self, images: NDArray) -> Shape:
        self.value_range_ = value_range_of(images, self.value_range)
        return super()._fit(images)

    def _corruption(self) -> Corruption:
        return partial(
            occlude,
            size=check_range("size", self.size, integer=True, at_least=0),
            n_rows=self._check_count("n_rows", self.n_rows, axis=0),
            n_columns=self._check_count("n_columns", self.n_columns, axis=1),
            fill=self._fill_range(),
        )

    def _check_count(self, name: str, count: int, axis: int) -> int:
        check_number(name, count, integer=True, at_least=0)
        if count > self.image_shape_[axis]:
            raise ValueError(
                f"{name} must be at most {self.image_shape_[axis]} for images of shape "
                f"{self.image_shape_}, not {count!r}."
            )
        return count

    def _fill_range(self) -> tuple[float, float]:
        if not isinstance(self.fill, str):
            check_number("fill", self.fill)
            return self.fill, self.fill
        if self.fill != "noise":
            raise ValueError(f"fill must be 'noise' or a number, not {self.fill!r}.")
        return self.value_range_
