"""A primal-dual interior-point method for a linear kernel.

With v = (w, b) and Z the rows followed by a column of ones, the optimum satisfies

    w = sum(y alpha x),   sum(y alpha) = 0,   y Z v - 1 + error - slack = 0,
    alpha * slack = 0,    room * error = 0,   where room = C - alpha,

with all four vectors non-negative. The method keeps them positive and steers both products to zero
by Newton's steps (Mehrotra, "On the implementation of a primal-dual interior point method", 1992).
Each step factors one matrix of side n_features + 1, and their number hardly depends on the scale
of the columns or of C. The answer is rounded to the bounds, for pivoting to finish.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from .._kernels.points import SPARSE_DENSITY, Points
from .._kernels.rows import add_outer_products
from .._threads import Team, slices

type Vector = NDArray[np.float64]

MAX_STEPS = 150
# The duality gap, relative to the objective, at which it is plain which rows are on a bound.
FINAL_GAP = 1e-11
# How far a step goes towards the boundary.
BOLDNESS = 0.995
# Stands in for an infinite C, in units of 1 / |x|^2; pivoting goes on from there if it must.
HARD_MARGIN = 1e8
# Values in a tile of rows: enough for BLAS to run at speed, few enough to stay in cache.
TILE_VALUES = 1 << 17
# Tiles are summed in this many strands, whatever the number of threads; in fewer if their totals
# would hold more values than this.
STRANDS, STRAND_VALUES = 8, 1 << 23


def interior_point(
    X: Any, y: Vector, ceilings: Vector, team: Team, max_steps: int = MAX_STEPS
) -> tuple[Vector, int]:
    """Return nearly optimal signed coefficients for rows `X`, and the steps that were taken."""
    Z = _design_matrix(X, team)
    if np.isinf(ceilings[0]):
        ceilings = np.full(len(y), HARD_MARGIN * len(y) / (Z * Z).sum())
    ridge = np.append(np.ones(Z.shape[1] - 1), 0)
    v = np.zeros(Z.shape[1])
    # The rows of `point` are alpha and room, then their complements, slack and error.
    point = np.vstack([ceilings / 2, ceilings / 2, np.ones((2, len(y)))])
    steps = 0
    with np.errstate(all="ignore"):
        while steps < min(max_steps, MAX_STEPS):
            team.checkpoint()
            products = point[:2] * point[2:]
            if products.sum() < FINAL_GAP * (ridge @ v**2 / 2 + ceilings @ point[3]):
                break
            try:
                newton = _newton(Z, y, ridge, v, point, team)
            except linalg.LinAlgError:
                break
            _, trial = newton(-products)
            ahead = point + _longest_step(point, trial) * trial
            centre = products.mean() * (np.vdot(ahead[:2], ahead[2:]) / products.sum()) ** 3
            dv, direction = newton(centre - products - trial[:2] * trial[2:])
            if not np.isfinite(direction).all():
                break
            length = BOLDNESS * _longest_step(point, direction)
            v, point, steps = v + length * dv, point + length * direction, steps + 1
    alpha, room, slack, error = point
    unit = np.minimum(ceilings, alpha.max())
    alpha = np.where(room < unit * error, ceilings, np.where(alpha < unit * slack, 0, alpha))
    return y * alpha, steps


def _design_matrix(X: Any, team: Team) -> Any:
    """Return Z, with no more columns than it takes to give the rows their inner products."""
    if sparse.issparse(X):
        X = X[:, np.unique(X.indices)]
    if X.shape[1] > X.shape[0]:
        columns = sparse.csr_array(X.T).sorted_indices() if sparse.issparse(X) else X.T
        gram = _weighted_gram(columns, np.ones(X.shape[1]), team)
        factor, order, rank, _ = linalg.lapack.dpstrf(gram.T, overwrite_a=True)
        X = np.triu(factor[:rank]).T[order.argsort()]
    ones = np.ones((X.shape[0], 1))
    if sparse.issparse(X):
        return sparse.csr_array(sparse.hstack([X, ones])).sorted_indices()
    return np.hstack([X - X.mean(axis=0), ones])


def _newton(
    Z: Any, y: Vector, ridge: Vector, v: Vector, point: Vector, team: Team
) -> Callable[[Vector], tuple[Vector, Vector]]:
    """Return a function from wanted changes in the two products to the step that makes them."""
    alpha, room, slack, error = point
    weights = 1 / (slack / alpha + error / room)
    hessian = _weighted_gram(Z, weights, team)
    # A touch on the diagonal keeps dependent columns from breaking the factorisation.
    hessian.flat[:: len(v) + 1] += ridge + 1e-14 * hessian.diagonal()
    factor = linalg.cho_factor(hessian.T, overwrite_a=True, check_finite=False)
    shortfall = 1 - y * (Z @ v) - error + slack

    def step(wanted: Vector) -> tuple[Vector, Vector]:
        pull = weights * (shortfall + wanted[0] / alpha - wanted[1] / room)
        dv = linalg.cho_solve(factor, (y * (alpha + pull)) @ Z - ridge * v, check_finite=False)
        direction = np.empty_like(point)
        direction[0] = pull - weights * y * (Z @ dv)
        direction[1] = -direction[0]
        direction[2:] = (wanted - point[2:] * direction[:2]) / point[:2]
        return dv, direction

    return step


def _weighted_gram(Z: Any, weights: Vector, team: Team) -> Vector:
    """Return Z' diag(weights) Z, or at least its lower triangle."""
    n_rows, side = Z.shape
    skips_zeros = sparse.issparse(Z) and Z.nnz < SPARSE_DENSITY * n_rows * side
    row_values = Z.nnz // n_rows if skips_zeros else side
    tiles = slices(n_rows, max(TILE_VALUES // row_values, 256))
    points = Points.of(Z) if skips_zeros else None

    def add_up(strand: int) -> Vector:
        total = np.zeros((side, side))
        for rows in tiles[strand::n_strands]:
            team.checkpoint()
            if points is not None:
                add_outer_products(points.take(rows), weights[rows], total)
            else:
                tile = Z[rows].toarray() if sparse.issparse(Z) else Z[rows]
                tile = tile * np.sqrt(weights[rows, None])
                total += tile.T @ tile
        return total

    n_strands = max(min(STRANDS, len(tiles), STRAND_VALUES // side**2), 1)
    return functools.reduce(np.add, team.map(add_up, range(n_strands)))


def _longest_step(point: Vector, direction: Vector) -> float:
    return 1 / max(1.0, -(direction / point).min())
