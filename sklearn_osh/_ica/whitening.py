"""The principal axes of a table, as far as they are more than rounding error.

The quick way takes the span of the axes from the eigenvectors of the smaller Gram matrix, and the
axes within that span from the table itself (Rayleigh-Ritz). So float32 may propose the span, and
the data is still white to its own precision. A Gram matrix squares the condition number, so it
serves only while the weakest axis wanted is not far below the strongest. Otherwise come float64,
and then LAPACK's Jacobi SVD of the table, which stays accurate however the columns are scaled.

The rank is tested axis by axis: an axis counts if the data spread along it further than rounding
the columns that it involves would spread them. So a column of small values is not mistaken for the
rounding error of a large one, nor the rounding error of an offset for a signal.
"""

from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

from .centred import Centred
from .lanczos import leading_eigenpairs

# Units in the last place by which input may be off, and the further error, relative to a column's
# spread, of the sums that made it. More would drop weak sources; less would keep rounding error.
_ROUNDINGS = 4
_SUM_ERRORS = {"float16": 3e-6, "float32": 3e-6, "float64": 1e-12}
# A wide table's axes are accurate in norm only, so any this far below the strongest would let it
# leak in. Lower keeps more of a badly scaled table, and whitens it less well.
_WIDE_MIN_RATIO = 1e-14
# Multiplications in a Gram matrix from which float32 proposes the span for any input. It halves
# the time, and the span is then good to about five digits.
_FLOAT32_MIN_WORK = 1e9
# Lanczos is tried when the Gram matrix has this many rows for each axis wanted, and at least
# `_LANCZOS_MIN_SIZE`. Below either, forming the matrix costs less than ten passes over the table.
_LANCZOS_ROWS_PER_AXIS = 50
_LANCZOS_MIN_SIZE = 1000
# Lanczos gives up when its basis fills this share of the space, having cost about as much as the
# Gram matrix will.
_LANCZOS_MAX_SHARE = 0.3
# Up to this share of the eigenpairs, LAPACK finds them faster alone than with all the others.
_SUBSET_MAX_SHARE = 0.15


@dataclass(frozen=True)
class Axes:
    """Principal axes, the strongest first."""

    directions: NDArray  # orthonormal rows
    deviations: NDArray  # the standard deviation along each
    shares: NDArray  # the share of the table's variance along each
    scores: NDArray  # a row for each: the samples' coordinates along it

    def __getitem__(self, which: slice | NDArray) -> Axes:
        return Axes(*(field[which] for field in vars(self).values()))


def principal_axes(table: Centred, wanted: float | None) -> Axes:
    """Return a count of axes, those that hold a share of the variance, or all; at most the rank."""
    exact = replace(table, mean=table.mean.astype(np.float64))
    attempts = [exact]
    is_large = table.X.size * min(table.X.shape) >= _FLOAT32_MIN_WORK
    if table.mean.dtype == np.float32 or (is_large and wanted is not None):
        attempts.insert(0, replace(table, rounded_to=np.dtype(np.float32)))
    for attempt in attempts:
        axes = _axes_from_gram(attempt, wanted)
        if axes is not None and _above_rounding(axes, table).all():
            return axes
    axes = _axes_from_svd(exact)
    axes = axes[_above_rounding(axes, table)]
    return axes[: _count(wanted, axes.shares)]


def _count(wanted: float | None, shares: NDArray) -> int:
    if wanted is None:
        return len(shares)
    if isinstance(wanted, Integral):
        return min(int(wanted), len(shares))
    return min(int(np.searchsorted(np.cumsum(shares), wanted)) + 1, len(shares))


def _axes_from_gram(rounded: Centred, wanted: float | None) -> Axes | None:
    """Return the axes wanted, or None if the Gram matrix would lose over half of their digits."""
    table = replace(rounded, rounded_to=None)
    n_samples, n_features = table.X.shape
    limits = np.finfo(rounded.rounded_to or np.float64)
    max_rank = min(n_samples - 1, n_features)
    count = min(int(wanted), max_rank) if isinstance(wanted, Integral) else max_rank

    total = table.sum_of_squares()
    if not float(limits.tiny) ** 0.5 < total < float(limits.max) ** 0.5:
        return None
    values, span = _gram_eigenpairs(rounded, count, limits.dtype)
    count = _count(wanted, values.astype(np.float64) / total)
    if values[count - 1] < np.sqrt(limits.eps) * values[0]:
        return None
    span = np.ascontiguousarray(span[:count], table.mean.dtype)
    if table.is_wide:
        span = table.project(span, columns=True).T

    span = span.astype(np.float64, copy=False)
    scores = table.project(span.astype(table.mean.dtype)).T.astype(np.float64, copy=False)
    values, weights = scipy.linalg.eigh(scores @ scores.T, span @ span.T)
    values, weights = values[::-1], weights.T[::-1].copy()
    return Axes(weights @ span, np.sqrt(values / n_samples), values / total, weights @ scores)


def _gram_eigenpairs(table: Centred, count: int, dtype: np.dtype) -> tuple[NDArray, NDArray]:
    """Return the largest `count` eigenvalues, descending, and their eigenvectors as rows."""
    size = min(table.X.shape)
    if size >= max(_LANCZOS_ROWS_PER_AXIS * count, _LANCZOS_MIN_SIZE):
        # Any start leads to the same axes, so it need not come from the user's seed.
        start = np.random.default_rng(0).standard_normal((count, size)).astype(dtype)
        pairs = leading_eigenpairs(table.gram_times, start, int(_LANCZOS_MAX_SHARE * size / count))
        if pairs is not None:
            return pairs
    gram = table.gram()
    values = np.empty(0)
    if count <= _SUBSET_MAX_SHARE * size:
        values, vectors = scipy.linalg.eigh(gram, subset_by_index=(size - count, size - 1))
    # LAPACK returns too few when the subset ends inside a cluster of equal eigenvalues.
    if len(values) < count:
        values, vectors = scipy.linalg.eigh(gram, driver="evd", overwrite_a=True)
    return values[::-1][:count], vectors.T[::-1][:count]


def _axes_from_svd(table: Centred) -> Axes:
    """Return every axis, each to nearly full relative precision."""
    n_samples, n_features = table.X.shape
    ranges = table.X.max(axis=0).astype(np.float64) - table.X.min(axis=0)
    if not (np.isfinite(ranges).all() and np.isfinite(table.mean).all()):
        raise ValueError(
            f"X holds values as large as {abs(table.X).max():g}, whose sums overflow. Scale X down."
        )
    # Largest first: that is what keeps small columns accurate once they are the transpose's rows.
    varying = np.argsort(-ranges, kind="stable")[: np.count_nonzero(ranges)]
    if not len(varying):
        return Axes(np.empty((0, n_features)), np.empty(0), np.empty(0), np.empty((0, n_samples)))
    matrix = table.X[:, varying] - table.mean[varying]
    matrix -= matrix.mean(axis=0)  # what rounding the mean left over would be an axis of its own
    matrix /= ranges.max()

    is_wide = n_samples < len(varying)
    keep_small_values, compute, skip = 0, 0, 3
    values, left, right, scale, _, _ = scipy.linalg.lapack.dgejsv(
        matrix.T if is_wide else matrix,
        joba=keep_small_values,
        jobu=compute if is_wide else skip,
        jobv=skip if is_wide else compute,
        jobp=0,
        overwrite_a=True,
    )
    values *= scale[0] / scale[1]
    if is_wide:
        values[values < _WIDE_MIN_RATIO * values[0]] = 0
    directions = np.zeros((len(values), n_features))
    directions[:, varying] = (left if is_wide else right).T
    deviations = values / np.sqrt(n_samples) * ranges.max()
    return Axes(directions, deviations, values**2 / sum(values**2), table.project(directions).T)


def _above_rounding(axes: Axes, table: Centred) -> NDArray[np.bool_]:
    """Say of each axis whether the data spread along it further than rounding error would."""
    n_samples, n_features = table.X.shape
    dtype = table.X.dtype if table.X.dtype.kind == "f" else np.dtype(np.float64)
    strongest = axes.deviations.max(initial=0)
    spreads = strongest * np.sqrt((axes.deviations / strongest) ** 2 @ axes.directions**2)
    errors = _ROUNDINGS * float(np.finfo(dtype).eps) * (abs(table.mean) + spreads)
    errors += _SUM_ERRORS[dtype.name] * spreads
    # Relative to each deviation, so that the squares neither overflow nor vanish where it matters.
    noise = np.linalg.norm(axes.directions * errors / axes.deviations[:, None], axis=1)
    # With few samples, noise piles up on its own leading axes (the Marchenko-Pastur edge).
    return noise * (1 + np.sqrt(n_features / n_samples)) < 1
