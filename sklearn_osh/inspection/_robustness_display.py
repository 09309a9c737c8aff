"""A robustness curve, drawn."""

from collections.abc import Callable, Iterable
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, is_classifier

from ._drawing import axes
from ._robustness import check_levels, robustness_curve


class RobustnessDisplay:
    """A model's score against the level of corruption of its test images.

    Parameters
    ----------
    param_name : str
        The corrupter's parameter that varies.
    param_range : iterable
        Its values. Any that are not numbers, such as ranges, are spaced evenly.
    scores : array-like of shape (n_levels,)
        The score at each, as `robustness_curve` returns them.
    score_name : str, default="Score"
        The label of the vertical axis.

    Attributes
    ----------
    line_ : matplotlib Line2D
        The curve.
    ax_, figure_ : matplotlib Axes and Figure
        Where it is drawn.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn_osh import NoiseCorrupter, OSHClassifier
    >>> from sklearn_osh.inspection import RobustnessDisplay
    >>> X, y = load_digits(return_X_y=True)
    >>> model = OSHClassifier().fit(X[::2], y[::2])
    >>> display = RobustnessDisplay.from_estimator(
    ...     model, X[1::2], y[1::2],
    ...     corrupter=NoiseCorrupter(), param_name="amplitude", param_range=[0, 5, 10, 20],
    ... )
    >>> display.ax_.get_ylabel()
    'Accuracy'
    """

    def __init__(
        self,
        param_name: str,
        param_range: Iterable[Any],
        scores: ArrayLike,
        *,
        score_name: str = "Score",
    ) -> None:
        self.param_name = param_name
        self.param_range = check_levels(param_range)
        self.scores = np.asarray(scores)
        self.score_name = score_name

    @classmethod
    def from_estimator(
        cls,
        estimator: BaseEstimator,
        X: ArrayLike,
        y: ArrayLike,
        *,
        corrupter: BaseEstimator,
        param_name: str,
        param_range: Iterable[Any],
        scoring: str | Callable | None = None,
        ax: Any = None,
        name: str | None = None,
        **line_kw: Any,
    ) -> RobustnessDisplay:
        """Compute the `robustness_curve` of a fitted model and draw it.

        Parameters
        ----------
        estimator : estimator
            The fitted model.
        X, y, corrupter, param_name, param_range, scoring
            As in `robustness_curve`.
        ax, name, **line_kw
            As in `plot`.

        Returns
        -------
        display : RobustnessDisplay
            The scores and their plot.
        """
        levels = check_levels(param_range)
        scores = robustness_curve(
            estimator,
            X,
            y,
            corrupter=corrupter,
            param_name=param_name,
            param_range=levels,
            scoring=scoring,
        )
        if scoring is None and is_classifier(estimator):
            scoring = "accuracy"
        label = scoring.replace("_", " ").capitalize() if isinstance(scoring, str) else "Score"
        return cls(param_name, levels, scores, score_name=label).plot(ax, name=name, **line_kw)

    def plot(self, ax: Any = None, *, name: str | None = None, **line_kw: Any) -> Self:
        """Draw the curve.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw; another display's `ax_` compares two models. By default, a new figure.
        name : str, default=None
            The curve's entry in the legend.
        **line_kw : dict
            Passed to matplotlib's `plot`.

        Returns
        -------
        display : RobustnessDisplay
            This display.
        """
        ax = axes(ax, (6, 4))
        levels = self.param_range
        if not all(isinstance(level, Real) for level in levels):
            levels = [str(level) for level in levels]
        (self.line_,) = ax.plot(levels, self.scores, **{"marker": "o", "label": name} | line_kw)
        if all(isinstance(level, Integral) for level in levels):
            ax.locator_params("x", integer=True)
        ax.set(xlabel=self.param_name, ylabel=self.score_name)
        ax.grid(alpha=0.3)
        if name is not None:
            ax.legend()
        self.ax_, self.figure_ = ax, ax.figure
        return self
