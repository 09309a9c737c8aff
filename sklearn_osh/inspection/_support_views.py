"""The training views that define one pair's boundary: Figure 4 of Pontil and Verri."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_X_y

from .._estimators.classifier import OSHClassifier
from .._image.shape import image_shape_of
from .._validation import check_number
from ._drawing import draw_tiles, plain, side_by_side
from ._pair import Pair, pair_of


class SupportViewsDisplay:
    """The support vectors of two classes, one row of images each, heaviest first.

    Parameters
    ----------
    views : two ndarrays of images
        The support views of each class.
    indices : two ndarrays of int
        Their rows in the training set.
    shares : two ndarrays of float
        Their alphas, as shares of the sum over their class.
    classes : tuple
        The two labels.

    Attributes
    ----------
    ax_, figure_ : matplotlib Axes and Figure
        Where the views are drawn.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn_osh import OSHClassifier
    >>> from sklearn_osh.inspection import SupportViewsDisplay
    >>> X, y = load_digits(return_X_y=True)
    >>> model = OSHClassifier().fit(X, y)
    >>> display = SupportViewsDisplay.from_estimator(model, X, y, classes=(3, 8))
    >>> y[display.indices[0][:4]]
    array([3, 3, 3, 3])
    """

    def __init__(
        self,
        views: list[NDArray],
        indices: list[NDArray],
        shares: list[NDArray],
        classes: tuple[Any, Any],
    ) -> None:
        self.views = views
        self.indices = indices
        self.shares = shares
        self.classes = classes

    @classmethod
    def from_estimator(
        cls,
        estimator: BaseEstimator,
        X: ArrayLike,
        y: ArrayLike,
        *,
        classes: tuple[Any, Any] | None = None,
        image_shape: tuple[int, ...] | None = None,
        n_views: int = 8,
        ax: Any = None,
    ) -> SupportViewsDisplay:
        """Draw the support views of two classes of a fitted model.

        Parameters
        ----------
        estimator : estimator
            An `OSHClassifier` with any kernel, or a `TournamentMulticlass` of them; alone or at the
            end of a pipeline, a search or an `AugmentedClassifier`, where an image's alpha is
            summed over its copies.
        X : array-like of shape (n, height, width), (n, height, width, channels) or (n, n_features)
            The training images, in the order of `fit`. They are shown as they are.
        y : array-like of shape (n,)
            Their labels.
        classes : tuple, default=None
            Two labels. A two-class model needs none.
        image_shape : tuple of int, default=None
            The shape of flat rows that are not square and grey.
        n_views, ax
            As in `plot`.

        Returns
        -------
        display : SupportViewsDisplay
            All the support views, and their plot.
        """
        pair = pair_of(estimator, classes)
        images, labels = check_X_y(X, y, allow_nd=True)
        shape = image_shape_of(images.shape[1:], image_shape)
        alphas = _alphas(pair, labels)
        support = np.argsort(-alphas, kind="stable")[: np.count_nonzero(alphas)]
        indices = [support[labels[support] == label] for label in pair.classes]
        views = [images[rows].reshape(-1, *shape) for rows in indices]
        shares = [alphas[rows] / alphas[rows].sum() for rows in indices]
        return cls(views, indices, shares, pair.classes).plot(ax, n_views=n_views)

    def plot(self, ax: Any = None, *, n_views: int = 8) -> Self:
        """Draw the views, each under its row number and its share of its class's alphas.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw. By default, a new figure.
        n_views : int, default=8
            The most views to show of each class.

        Returns
        -------
        display : SupportViewsDisplay
            This display.
        """
        check_number("n_views", n_views, integer=True, at_least=1)
        pixels = np.concatenate(self.views)
        black, white = float(pixels.min()), float(pixels.max())
        rows = [
            [
                (_picture(view, black, white), f"#{index}: {share:.0%}")
                for view, index, share in zip(views[:n_views], indices, shares, strict=False)
            ]
            for views, indices, shares in zip(self.views, self.indices, self.shares, strict=True)
        ]
        ax = draw_tiles(ax, rows, cmap="gray", vmin=0, vmax=1)
        names = [
            f"{plain(label)}\n{len(row)} of {len(views)}"
            for label, row, views in zip(self.classes, rows, self.views, strict=True)
        ]
        ax.set_yticks([0, 1], names)
        ax.tick_params(length=0)
        ax.set_title("Support views: row, and share of the class's alphas")
        self.ax_, self.figure_ = ax, ax.figure
        return self


def _alphas(pair: Pair, y: NDArray) -> NDArray:
    """Return each training image's alpha in the pair, summed over any copies that follow them."""
    if not isinstance(pair.classifier, OSHClassifier):
        raise ValueError(f"Support views need an OSHClassifier, not {pair.classifier!r}.")
    plane = pair.classifier.hyperplane(*pair.classes)
    seen = np.flatnonzero(np.isin(y, pair.classes)) if pair.alone else np.arange(len(y))
    if len(seen) and pair.classifier.shape_fit_[0] % len(seen) == 0:
        rows = seen[plane.support % len(seen)]
        if (y[rows] == np.where(plane.dual_coef > 0, *pair.classes[::-1])).all():
            return np.bincount(rows, abs(plane.dual_coef), len(y))
    raise ValueError("X and y are not the model's training set. Pass it, in the order of fit.")


def _picture(view: NDArray, black: float, white: float) -> NDArray:
    """Return greys or RGB from 0 to 1."""
    scaled = (view.astype(np.float64) - black) / (white - black or 1)
    return scaled if scaled.shape[2:] == (3,) else side_by_side(scaled)
