"""The filters of a linear feature extractor, as images."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from .._threads import slices
from .._validation import check_number, check_option
from ._drawing import draw_tiles, side_by_side, signed_colors
from ._steps import shape_at, steps_of

ATTRIBUTES = {"filters": "components_", "patterns": "mixing_"}


class ComponentsDisplay:
    """A sheet of components, each on its own scale: red above zero and blue below.

    Parameters
    ----------
    components : ndarray of shape (n, height, width) or (n, height, width, channels)
        The components. Channels are drawn side by side.
    shares : ndarray of shape (n,), default=None
        The share of the variance that each explains, for its caption.
    kind : str, default="filters"
        What they are, for the title.

    Attributes
    ----------
    ax_, figure_ : matplotlib Axes and Figure
        Where the components are drawn.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn.decomposition import PCA
    >>> from sklearn_osh.inspection import ComponentsDisplay
    >>> pca = PCA(12).fit(load_digits().data)
    >>> ComponentsDisplay.from_estimator(pca).components.shape
    (12, 8, 8)
    """

    def __init__(
        self, components: NDArray, *, shares: NDArray | None = None, kind: str = "filters"
    ) -> None:
        self.components = components
        self.shares = shares
        self.kind = kind

    @classmethod
    def from_estimator(
        cls,
        estimator: BaseEstimator,
        *,
        kind: str = "filters",
        image_shape: tuple[int, ...] | None = None,
        n_components: int = 100,
        ax: Any = None,
    ) -> ComponentsDisplay:
        """Draw the components of a fitted model.

        Parameters
        ----------
        estimator : estimator
            An `ICAFeatures` or anything else with `components_`, such as a `PCA`; alone or as the
            first such step of a pipeline, a search or an `AugmentedClassifier`.
        kind : {"filters", "patterns"}, default="filters"
            What an image is multiplied by to give each feature (`components_`), or what each
            feature adds to an image (`mixing_`).
        image_shape : tuple of int, default=None
            The shape of flat rows that reach that step, if they are not square and grey and no
            image transformer before it knows.
        n_components, ax
            As in `plot`.

        Returns
        -------
        display : ComponentsDisplay
            All the components, and their plot.
        """
        check_option("kind", kind, ATTRIBUTES)
        steps = steps_of(estimator)
        found = [hasattr(step, ATTRIBUTES[kind]) for step in steps]
        if not any(found):
            raise ValueError(
                f"No step of {type(estimator).__name__} has {ATTRIBUTES[kind]}, so there are no "
                f"{kind} to draw. Pass an ICAFeatures, or a pipeline with one."
            )
        steps = steps[: found.index(True) + 1]
        extractor = steps[-1]
        rows = extractor.components_ if kind == "filters" else extractor.mixing_.T
        components = rows.reshape(-1, *shape_at(steps, rows.shape[1:], image_shape))
        shares = getattr(extractor, "explained_variance_ratio_", None)
        return cls(components, shares=shares, kind=kind).plot(ax, n_components=n_components)

    def plot(self, ax: Any = None, *, n_components: int = 100) -> Self:
        """Draw the components, each under its number and its share of the variance.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw. By default, a new figure.
        n_components : int, default=100
            The most components to show.

        Returns
        -------
        display : ComponentsDisplay
            This display.
        """
        check_number("n_components", n_components, integer=True, at_least=1)
        tiles = [
            (
                side_by_side(component) / (np.abs(component).max() or 1),
                f"{number}" if self.shares is None else f"{number}: {self.shares[number]:.1%}",
            )
            for number, component in enumerate(self.components[:n_components])
        ]
        n_columns = max(math.ceil(math.sqrt(len(tiles))), 5)
        rows = [tiles[row] for row in slices(len(tiles), n_columns)]
        ax = draw_tiles(ax, rows, **signed_colors(1))
        title = f"{len(tiles)} of {len(self.components)} {self.kind}"
        ax.set_title(title if self.shares is None else f"{title}, with shares of the variance")
        self.ax_, self.figure_ = ax, ax.figure
        return self
