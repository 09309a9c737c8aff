"""From a table to its independent components, in a canonical order and with canonical signs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._threads import Team
from .centred import Centred, column_means
from .contrasts import Contrast
from .fixed_point import find_rotation
from .whitening import principal_axes


@dataclass(frozen=True)
class Decomposition:
    """`features = (X - mean) @ filters.T`, and `X` is about `features @ patterns + mean`."""

    mean: NDArray
    filters: NDArray
    patterns: NDArray
    shares: NDArray  # of the variance of X, descending
    n_iter: int
    change: float  # what `tol` bounds, if the iteration converged


def decompose(
    X: NDArray,
    n_components: float | None,
    contrast: Contrast,
    *,
    tol: float,
    max_iter: int,
    random_state: np.random.RandomState,
    team: Team,
) -> Decomposition:
    """Whiten `X` and rotate it. There are no more components than the rank of `X`."""
    # Values that leave the range of floats are looked for, and lead to another method or an error.
    with np.errstate(all="ignore"):
        table = Centred(X, column_means(X, team), team)
        axes = principal_axes(table, n_components)
    dtype = table.mean.dtype
    if not len(axes.shares):
        raise ValueError(
            f"X has rank 0: its {len(X)} samples are all the same, up to the rounding of "
            f"{X.dtype}. Components can be found only in samples that differ."
        )
    weakest, strongest, limits = axes.deviations[-1], axes.deviations[0], np.finfo(dtype)
    if weakest < float(limits.tiny) or strongest > float(limits.max) / len(X):
        raise ValueError(
            f"X varies by {weakest:g} to {strongest:g} along its principal axes, too near the "
            f"limits of {dtype} to be whitened. Rescale X."
        )

    # LAPACK's signs are arbitrary, and would make one seed a different start on another machine.
    signs = _peak_signs(axes.directions)
    directions, deviations = signs * axes.directions, axes.deviations[:, None]
    white = np.multiply(axes.scores, signs / deviations, out=axes.scores)
    rotation = find_rotation(
        white, contrast, tol=tol, max_iter=max_iter, random_state=random_state, team=team
    )

    shares = rotation.matrix**2 @ axes.shares
    order = np.argsort(-shares, kind="stable")
    matrix = rotation.matrix[order]
    patterns = (matrix * axes.deviations) @ directions
    signs = _peak_signs(patterns)
    return Decomposition(
        mean=table.mean,
        filters=((signs * matrix) @ (directions / deviations)).astype(dtype, copy=False),
        patterns=(signs * patterns).astype(dtype, copy=False),
        shares=shares[order].astype(dtype),
        n_iter=rotation.n_iter,
        change=rotation.change,
    )


def _peak_signs(rows: NDArray) -> NDArray:
    """Return, as a column, the sign of each row's entry of largest magnitude."""
    return np.sign(np.take_along_axis(rows, abs(rows).argmax(axis=1)[:, None], axis=1))
