"""Move images sideways and up or down."""

from functools import partial
from typing import Any

from .._validation import check_option
from ._shifts import MODES, shift_images
from .corrupter import Corrupter, Corruption
from .settings import check_range
from .shape import Shape


class ShiftCorrupter(Corrupter):
    """Shift images right and down, as a badly registered camera would.

    Parameters
    ----------
    dx : float or (float, float), default=1
        Pixels to the right, or a `(low, high)` range from which a real number is drawn evenly for
        each image. Fractions interpolate linearly.
    dy : float or (float, float), default=0
        Pixels down, likewise.
    mode : {"wrap", "edge", "constant"}, default="wrap"
        What comes in at the border: what left on the other side, the nearest pixel, or zero.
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
    >>> from sklearn_osh import ShiftCorrupter
    >>> images = [[[2, 4, 6], [0, 8, 0]]]
    >>> ShiftCorrupter(1).fit_transform(images)
    array([[[6., 2., 4.],
            [0., 0., 8.]]])
    >>> ShiftCorrupter(0.5, mode="edge").fit_transform(images)
    array([[[2., 3., 5.],
            [0., 4., 4.]]])
    """

    def __init__(
        self,
        dx: float | tuple[float, float] = 1,
        *,
        dy: float | tuple[float, float] = 0,
        mode: str = "wrap",
        when: str = "always",
        image_shape: Shape | None = None,
        random_state: Any = None,
    ) -> None:
        self.dx = dx
        self.dy = dy
        self.mode = mode
        self.when = when
        self.image_shape = image_shape
        self.random_state = random_state

    def _corruption(self) -> Corruption:
        check_option("mode", self.mode, MODES)
        dx, dy = self._ranges()
        return partial(shift_images, dx=dx, dy=dy, mode=MODES[self.mode])

    def _is_random(self) -> bool:
        return any(low < high for low, high in self._ranges())

    def _ranges(self) -> tuple[tuple[float, float], tuple[float, float]]:
        return check_range("dx", self.dx), check_range("dy", self.dy)
