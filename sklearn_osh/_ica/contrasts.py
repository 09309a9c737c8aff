"""Functions G whose mean over a signal of unit variance tells it from a Gaussian one.

Each takes signals as rows, which it may overwrite, and returns the derivative g = G' of every
value, and the sums of G and of g' along each row. All three come from one transcendental call
where they can, while the tile is in cache.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

type Contrast = Callable[[NDArray], tuple[NDArray, NDArray, NDArray]]


def logcosh(y: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """G(y) = log cosh y, computed as |y| - log(1 + tanh |y|), which cannot overflow."""
    g = np.tanh(y)
    sums = _row_sums(np.abs(y, out=y))
    np.abs(g, out=y)
    y += 1
    sums -= _row_sums(np.log(y, out=y))
    return g, sums, y.shape[1] - _row_dots(g, g)


def exp(y: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """G(y) = -exp(-y^2 / 2)."""
    bell = np.square(y)
    bell *= -0.5
    sums = _row_sums(np.exp(bell, out=bell))
    g = np.multiply(bell, y, out=bell)
    return g, -sums, sums - _row_dots(g, y)


def cube(y: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """G(y) = y^4 / 4."""
    g = np.square(y)
    g *= y
    return g, _row_dots(g, y) / 4, 3 * _row_dots(y, y)


CONTRASTS: dict[str, Contrast] = {"logcosh": logcosh, "exp": exp, "cube": cube}


def _row_sums(a: NDArray) -> NDArray:
    return a @ np.ones(a.shape[1], a.dtype)  # BLAS is several times faster than `sum`


def _row_dots(a: NDArray, b: NDArray) -> NDArray:
    return (a[:, None, :] @ b[:, :, None])[:, 0, 0]
