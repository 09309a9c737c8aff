"""One pair's w as an image, and how w.x adds up: Figure 6 of Pontil and Verri."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array

from .._estimators.classifier import OSHClassifier
from ._drawing import axes, plain, side_by_side, signed_colors
from ._pair import Pair, pair_of
from ._steps import pass_through, shape_at

# A picture of w that is more times as wide as high, such as a line of features, is stretched.
WIDEST = 5


class HyperplaneDisplay:
    """The weights that a linear model gives the pixels, and the partial sums of w.x + b.

    The sums take the pixels in order of falling weight, so they show how few of them decide.

    Parameters
    ----------
    coef : ndarray of shape (height, width) or (height, width, channels)
        The weights w. Channels are drawn side by side.
    partial_sums : ndarray of shape (n, n_features + 1)
        For each image, b plus the first 0, 1, 2... terms of w.x. The last is its decision value.
    classes : tuple
        The class on the negative side, and the one on the positive side.

    Attributes
    ----------
    image_ : matplotlib AxesImage
        The picture of w.
    lines_ : list of matplotlib Line2D
        The sums of each image, coloured by the class that they end in.
    ax_, figure_ : two matplotlib Axes, and their Figure
        Where the weights and the sums are drawn.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn_osh import TournamentMulticlass
    >>> from sklearn_osh.inspection import HyperplaneDisplay
    >>> X, y = load_digits(return_X_y=True)
    >>> model = TournamentMulticlass().fit(X, y)
    >>> display = HyperplaneDisplay.from_estimator(model, X[[3, 8]], classes=(3, 8))
    >>> display.partial_sums[:, -1] > 0
    array([False,  True])
    """

    def __init__(self, coef: NDArray, partial_sums: NDArray, classes: tuple[Any, Any]) -> None:
        self.coef = coef
        self.partial_sums = partial_sums
        self.classes = classes

    @classmethod
    def from_estimator(
        cls,
        estimator: BaseEstimator,
        X: ArrayLike,
        *,
        classes: tuple[Any, Any] | None = None,
        image_shape: tuple[int, ...] | None = None,
        ax: Any = None,
    ) -> HyperplaneDisplay:
        """Draw the hyperplane between two classes of a fitted model.

        Parameters
        ----------
        estimator : estimator
            A linear `OSHClassifier`, any two-class model with `coef_` and `intercept_`, or a
            `TournamentMulticlass` of either; alone or at the end of a pipeline, a search or an
            `AugmentedClassifier`.
        X : array-like
            A few images as `estimator` takes them. Each gets a curve.
        classes : tuple, default=None
            Two labels; positive means the second. A two-class model needs none.
        image_shape : tuple of int, default=None
            The shape of the flat rows that reach the classifier, if they are not square and grey
            and no image transformer before it knows.
        ax : matplotlib Axes or two of them, default=None
            As in `plot`.

        Returns
        -------
        display : HyperplaneDisplay
            The weights, the sums and their plot.
        """
        pair = pair_of(estimator, classes)
        coef, intercept = _hyperplane(pair)
        images = check_array(pass_through(pair.steps, X), allow_nd=True, input_name="X")
        rows = images.reshape(len(images), -1)
        if rows.shape[1] != coef.size:
            raise ValueError(f"X has {rows.shape[1]} features, but the model takes {coef.size}.")
        shape = shape_at([*pair.steps, pair.classifier], images.shape[1:], image_shape)
        terms = (rows * coef)[:, np.argsort(-abs(coef), kind="stable")]
        sums = np.insert(terms, 0, intercept, axis=1).cumsum(axis=1)
        return cls(coef.reshape(shape), sums, pair.classes).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw the weights and the sums.

        Parameters
        ----------
        ax : matplotlib Axes or two of them, default=None
            Where to draw; a single one is split in two. By default, a new figure.

        Returns
        -------
        display : HyperplaneDisplay
            This display.
        """
        left, right = self.ax_ = _two_axes(axes(ax, (9, 3.8), n_columns=2, layout="constrained"))
        self.figure_ = left.figure
        negative, positive = map(plain, self.classes)
        self.image_ = left.imshow(side_by_side(self.coef), **signed_colors(abs(self.coef).max()))
        self.figure_.colorbar(self.image_, cax=left.inset_axes((1.03, 0, 0.04, 1)))
        left.set(xticks=[], yticks=[], title=f"w: blue for {negative},\nred for {positive}")
        height, width = self.image_.get_array().shape
        left.set_aspect(max(1, width / height / WIDEST))
        if self.coef.ndim == 3:
            _, width, channels = self.coef.shape
            for channel in range(1, channels):
                left.axvline(channel * width - 0.5, color="black", linewidth=0.8)
            left.set_xlabel("Channels, from left to right")

        self.lines_ = right.plot(self.partial_sums.T, linewidth=1)
        legend = {}
        for line, is_positive in zip(self.lines_, self.partial_sums[:, -1] > 0, strict=True):
            line.set_color("tab:red" if is_positive else "tab:blue")
            legend[f"taken for {positive if is_positive else negative}"] = line
        right.axhline(0, color="black", linewidth=0.8)
        right.yaxis.tick_right()  # clear of the colour bar's labels
        right.legend(legend.values(), legend.keys(), fontsize="small")
        right.set(xlabel="Terms, largest |w| first", title="Partial sums of w·x + b")
        return self


def _hyperplane(pair: Pair) -> tuple[NDArray, float]:
    """Return w and b, positive for the pair's second class."""
    classifier = pair.classifier
    if isinstance(classifier, OSHClassifier) and classifier.kernel == "linear":
        plane = classifier.hyperplane(*pair.classes)
        coef, intercept = plane.coef, plane.intercept
    elif hasattr(classifier, "coef_") and len(classifier.classes_) == 2:
        sign = 1 if pair.classes[1] == classifier.classes_[1] else -1
        coef, intercept = sign * classifier.coef_, sign * classifier.intercept_
    else:
        raise ValueError(
            f"{classifier!r} has no hyperplane in pixel space for one pair. Use "
            "OSHClassifier(kernel='linear'), or a linear classifier in a TournamentMulticlass."
        )
    return np.ravel(coef.toarray() if sparse.issparse(coef) else coef), np.asarray(intercept).item()


def _two_axes(ax: Any) -> tuple[Any, ...]:
    given = tuple(np.ravel(ax))
    if len(given) > 2:
        raise ValueError(f"ax must be one Axes or two, not {len(given)}.")
    if len(given) == 2:
        return given
    (whole,) = given
    whole.set_axis_off()
    return whole.inset_axes((0, 0, 0.36, 1)), whole.inset_axes((0.55, 0, 0.45, 1))
