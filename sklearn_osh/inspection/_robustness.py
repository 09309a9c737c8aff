"""A fitted model's score as its test images get worse."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.metrics import check_scoring

from .._image.cloning import active_clone


def robustness_curve(
    fitted: BaseEstimator,
    X: ArrayLike,
    y: ArrayLike,
    *,
    corrupter: BaseEstimator,
    param_name: str,
    param_range: Iterable[Any],
    scoring: str | Callable | None = None,
) -> NDArray[np.float64]:
    """Score one fitted model on test images corrupted at each of several levels.

    Unlike `sklearn.model_selection.validation_curve`, this never trains the model.

    Parameters
    ----------
    fitted : estimator
        The fitted model, which takes images like `X`.
    X : array-like of shape (n, height, width), (n, height, width, channels) or (n, n_features)
        The clean test images.
    y : array-like of shape (n,)
        Their labels.
    corrupter : transformer
        A corrupter or a pipeline of them. For each level a clone is fitted to `X`, with
        `when="always"`. Set its `random_state` to get the same curve again.
    param_name : str
        The corrupter's parameter to vary.
    param_range : iterable
        The values that it takes.
    scoring : str or callable, default=None
        As in scikit-learn. By default the model's own `score`: a classifier's accuracy.

    Returns
    -------
    scores : ndarray of shape (n_levels,)
        The score at each level.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklearn_osh import ShiftCorrupter
    >>> from sklearn_osh.inspection import robustness_curve
    >>> X, y = load_digits(return_X_y=True)
    >>> model = KNeighborsClassifier().fit(X[::2], y[::2])
    >>> robustness_curve(
    ...     model, X[1::2], y[1::2],
    ...     corrupter=ShiftCorrupter(), param_name="dx", param_range=[0, 1, 2],
    ... ).round(1)
    array([1. , 0.6, 0.1])
    """
    if isinstance(scoring, list | tuple | set | dict):
        raise ValueError(f"scoring must be one scorer, not {scoring!r}. Draw a curve for each.")
    scorer = check_scoring(fitted, scoring)
    scores = []
    for level in check_levels(param_range):
        at_level = active_clone(corrupter).set_params(**{param_name: level})
        if hasattr(X, "columns"):  # the model will look for the names that it was fitted with
            at_level.set_output(transform="pandas" if hasattr(X, "iloc") else "polars")
        corrupted = at_level.fit_transform(deepcopy(X), y)  # it may work in place
        scores.append(scorer(fitted, corrupted, y))
    return np.array(scores, dtype=np.float64)


def check_levels(param_range: Any) -> list[Any]:
    """Return the levels of corruption as a list."""
    if isinstance(param_range, str) or not np.iterable(param_range):
        raise ValueError(f"param_range must be a list of levels, not {param_range!r}.")
    return list(param_range)
