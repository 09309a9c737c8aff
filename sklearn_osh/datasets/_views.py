"""Train on regularly spaced views and test on those between."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array

from .._validation import check_number

# In steps of `every`: wide enough for float32 angles, far narrower than any turntable's step.
TOLERANCE = 1e-4


def split_views(angles: ArrayLike, every: float = 10) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Split views into those at multiples of an angle and those between.

    The result is one split, so `cv=[split_views(angles)]` works wherever scikit-learn takes `cv`.

    Parameters
    ----------
    angles : array-like of shape (n_samples,)
        The angle of each view, in degrees.
    every : float, default=10
        The spacing of the training views, in degrees.

    Returns
    -------
    train : ndarray of int
        The indices of the views whose angle is a multiple of `every`.
    test : ndarray of int
        The indices of all the others.

    Examples
    --------
    >>> from sklearn_osh.datasets import split_views
    >>> split_views([0, 5, 10, 15, 20], every=10)
    (array([0, 2, 4]), array([1, 3]))
    """
    check_number("every", every, above=0)
    if np.ndim(angles) != 1:
        raise ValueError(f"angles must hold one number a view, but has shape {np.shape(angles)}.")
    steps = check_array(angles, dtype=np.float64, ensure_2d=False, input_name="angles") / every
    trains = np.abs(steps - np.round(steps)) < TOLERANCE
    if trains.all() or not trains.any():
        raise ValueError(
            f"every={every!r} leaves no views to {'test' if trains.all() else 'train'} on. "
            "Choose it so that some of the angles are its multiples and some are not."
        )
    return np.flatnonzero(trains), np.flatnonzero(~trains)
