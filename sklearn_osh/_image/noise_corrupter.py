"""Add random noise to every pixel."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._validation import check_number, check_option
from ._noise import add_noise
from .corrupter import Corrupter, Corruption
from .settings import value_range_of
from .shape import Shape


class NoiseCorrupter(Corrupter):
    """Add independent zero-mean noise to every value.

    Parameters
    ----------
    amplitude : float, default=None
        The bound of uniform noise or the deviation of Gaussian noise, in the data's units. By
        default, a tenth of the range.
    distribution : {"uniform", "gaussian"}, default="uniform"
        The distribution of the noise.
    out_of_range : {"keep", "clip", "rescale"}, default="keep"
        What to do with values that leave the range: keep them, move them to its ends, or shrink
        each image linearly until it fits. The last two brighten a dark background, which can
        mislead a classifier more than the noise does.
    value_range : (float, float), default=None
        The values of black and white. By default, the least and greatest seen in `fit`.
    when : {"always", "fit", "predict"}, default="always"
        Which calls corrupt: all, `fit_transform` only (a pipeline's training images), or
        `transform` only (its test images). The others return the images as floats.
    image_shape : tuple of int, default=None
        The `(height, width)` or `(height, width, channels)` of flat rows. Noise needs none, and
        takes rows of any width.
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
    >>> from sklearn_osh import NoiseCorrupter
    >>> black = np.zeros((10, 32, 32), np.uint8)
    >>> noisy = NoiseCorrupter(25, random_state=0).fit_transform(black)
    >>> round(noisy.min()), round(noisy.max())
    (-25, 25)
    """

    _takes_any_width = True

    def __init__(
        self,
        amplitude: float | None = None,
        *,
        distribution: str = "uniform",
        out_of_range: str = "keep",
        value_range: tuple[float, float] | None = None,
        when: str = "always",
        image_shape: Shape | None = None,
        random_state: Any = None,
    ) -> None:
        self.amplitude = amplitude
        self.distribution = distribution
        self.out_of_range = out_of_range
        self.value_range = value_range
        self.when = when
        self.image_shape = image_shape
        self.random_state = random_state

    def _fit(self, images: NDArray) -> Shape:
        self.value_range_ = value_range_of(images, self.value_range)
        return super()._fit(images)

    def _corruption(self) -> Corruption:
        low, high = self.value_range_
        amplitude = (high - low) / 10 if self.amplitude is None else self.amplitude
        check_number("amplitude", amplitude, at_least=0)
        check_option("distribution", self.distribution, ("uniform", "gaussian"))
        check_option("out_of_range", self.out_of_range, ("keep", "clip", "rescale"))

        def corrupt(images: NDArray, seeds: NDArray, out: NDArray) -> None:
            add_noise(images, seeds, out, amplitude, self.distribution == "gaussian")
            if self.out_of_range == "rescale":
                _shrink(out, low, high)
            if self.out_of_range != "keep":  # rounding can leave a shrunk value just outside
                np.clip(out, low, high, out=out)

        return corrupt


def _shrink(images: NDArray, low: float, high: float) -> None:
    """Map the span of each image and the range together onto the range, in place."""
    bottom = images.min(axis=(1, 2, 3), keepdims=True, initial=low)
    span = images.max(axis=(1, 2, 3), keepdims=True, initial=high) - bottom
    scale = (high - low) / np.where(span > 0, span, 1)
    images *= scale
    images += low - bottom * scale
