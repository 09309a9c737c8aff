"""The rotation W that makes white data z as far from Gaussian as it can, output by output.

With y = W z, a contrast G and its derivative g, the symmetric fixed-point step of FastICA is

    M = S (E[g(y) y'] - diag E[g'(y)]),    W <- polar(M) W,

where the signs S make the diagonal of M positive. It is at rest where M is symmetric, which is
where the objective, the sum of S_i E[G(y_i)], is stationary among rotations.

That step is Newton's if the outputs are independent. Those of real data never are: it leaps about,
and then crawls or cycles. The leaps are worth having, since they get out of poor optima, so the
iteration first roams with plain steps. Then it climbs. Each step carries on part of the one before,
and a step that lowers the objective is taken back and tried again, first without that momentum and
then damped, with a multiple of the identity added to M. Neither moves the points of rest.

A long table is first searched on a draw of its samples. Float32 steps take half the time and go as
far as they can. Float64, on all the samples, decides whether that is enough.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._threads import Team, slices
from .contrasts import Contrast

# Values in a tile of white data. Smaller tiles stay in cache; larger ones make fewer calls.
_TILE_VALUES = 2**17
# Where there are twice as many, the search begins on this many samples, and goes on with all of
# them from a change of `_DRAWN_TOL`. More cost more a step, and leave fewer steps for the whole.
_DRAWN_PER_SIGNAL = 200
_MIN_DRAWN = 10_000
_DRAWN_TOL = 1e-3
# An axis with less variance than this in the draw is not scaled up fully, or its noise would be.
_MIN_DRAWN_VARIANCE = 0.01
# Roaming ends at a change this small, or after this many steps. Longer finds better optima.
_SETTLED_CHANGE = 1e-2
_MAX_ROAMING_STEPS = 50
# The most that a step keeps of the one before. More crosses plateaus sooner and overshoots more.
_MAX_MOMENTUM = 0.9
# The first damping, relative to the length of M's rows, and the factors by which a failure raises
# it and a success lowers it. Quicker changes waste steps on failures, and slower ones on caution.
_FIRST_DAMPING = 0.25
_RAISE_DAMPING = 3.0
_LOWER_DAMPING = 0.7
# If a step fails even when damped this much, rounding is to blame. More wastes steps to be sure.
_MAX_DAMPING = 1e4
# How often an output may change its sign in S. Each change is a new objective, so a nearly
# Gaussian output could go to and fro for ever; too few would bind it to an accident of the start.
_MAX_SIGN_CHANGES = 10


@dataclass(frozen=True)
class Rotation:
    """Where the iteration ended."""

    matrix: NDArray[np.float64]
    n_iter: int
    change: float  # 1 - cos of the largest angle by which a full step would still turn an output


@dataclass(frozen=True)
class _Point:
    """A rotation and the means over the data that a step from it needs."""

    rotation: NDArray
    contrasts: NDArray  # E[G(y)]
    moments: NDArray  # M before its signs

    @property
    def signs(self) -> NDArray:
        """The signs that suit this point."""
        return np.copysign(1.0, self.moments.diagonal())

    def signed_moments(self, signs: NDArray) -> NDArray:
        """Return M. Its diagonal is positive even under other signs, or a step would undo them."""
        moments = signs[:, None] * self.moments
        np.fill_diagonal(moments, abs(moments.diagonal()))
        return moments


def find_rotation(
    white: NDArray,
    contrast: Contrast,
    *,
    tol: float,
    max_iter: int,
    random_state: np.random.RandomState,
    team: Team,
) -> Rotation:
    """Iterate on `white`, whose rows are signals, from a random rotation."""
    count, n_samples = white.shape

    def search(signals: NDArray, dtype: type) -> _Search:
        cuts = slices(signals.shape[1], max(_TILE_VALUES // count, count))
        return _Search([np.asarray(signals[:, cut], dtype) for cut in cuts], contrast, team)

    start = _polar(random_state.standard_normal((count, count)))
    n_drawn = max(_DRAWN_PER_SIGNAL * count, _MIN_DRAWN)
    drawn = _draw(white, n_drawn, random_state) if 2 * n_drawn <= n_samples else white
    rough, half = search(drawn, np.float32), (max_iter + 1) // 2
    result = rough.roam(start, min(_MAX_ROAMING_STEPS, half))
    if drawn is not white:
        result = rough.climb(result, max(tol, _DRAWN_TOL), half)
        rough = search(white, np.float32)
    result = rough.climb(result, tol, max_iter)
    return search(white, np.float64).climb(result, tol, max_iter)


def _draw(white: NDArray, n_samples: int, random_state: np.random.RandomState) -> NDArray:
    """Return random samples, made white again with the least change."""
    drawn = white[:, np.sort(random_state.randint(white.shape[1], size=n_samples))]
    variances, axes = np.linalg.eigh(drawn @ drawn.T / n_samples)
    # A draw can miss all the few samples that an axis is made of.
    return (axes / np.sqrt(np.maximum(variances, _MIN_DRAWN_VARIANCE))) @ axes.T @ drawn


@dataclass(frozen=True)
class _Search:
    """The iteration on white data of one precision."""

    tiles: list[NDArray]  # signals as rows
    contrast: Contrast
    team: Team

    def roam(self, rotation: NDArray, max_iter: int) -> Rotation:
        """Take plain steps, one at least, until they settle or are used up."""
        n_iter, change = 0, np.inf
        while n_iter < max_iter and change > _SETTLED_CHANGE:
            point = self._evaluate(rotation)
            moments = point.signed_moments(point.signs)
            rotation, change = _polar(moments) @ rotation, _change(moments)
            n_iter += 1
        return Rotation(rotation, n_iter, change)

    def climb(self, start: Rotation, tol: float, max_iter: int) -> Rotation:
        """Step on from `start` until the change is within `tol`, or no step is left or gains."""
        identity = np.eye(len(start.matrix))
        point = self._evaluate(start.matrix)
        signs, sign_changes = point.signs, np.zeros(len(identity), int)
        rounding = np.finfo(self.tiles[0].dtype).eps * abs(point.contrasts).sum()
        n_iter, streak, damping, last_turn = start.n_iter, 0, 0.0, identity
        while True:
            changing = (point.signs != signs) & (sign_changes < _MAX_SIGN_CHANGES)
            signs[changing] *= -1
            sign_changes += changing
            moments = point.signed_moments(signs)
            change = _change(moments)
            if change <= tol or n_iter >= max_iter or damping > _MAX_DAMPING:
                return Rotation(point.rotation, n_iter, change)
            n_iter += 1

            row_length = np.linalg.norm(moments) / np.sqrt(len(moments))
            turn = _polar(moments + damping * row_length * identity)
            if streak > 1:
                momentum = min((streak - 1) / (streak + 2), _MAX_MOMENTUM)
                turn = _polar(turn + momentum * (last_turn - identity))
            trial = self._evaluate(turn @ point.rotation)

            gain = signs @ (trial.contrasts - point.contrasts)
            if abs(gain) <= rounding:  # the objective cannot judge this step, but its gradient can
                gain = change - _change(trial.signed_moments(signs))
            if gain > 0:
                point, last_turn, streak = trial, turn, streak + 1
                damping *= _LOWER_DAMPING
            else:
                if streak <= 1:
                    damping = max(_RAISE_DAMPING * damping, _FIRST_DAMPING)
                streak = 0

    def _evaluate(self, rotation: NDArray) -> _Point:
        rounded = rotation.astype(self.tiles[0].dtype)

        def sums(tile: NDArray) -> tuple[NDArray, NDArray, NDArray]:
            g, contrasts, slopes = self.contrast(rounded @ tile)
            return g @ tile.T, contrasts, slopes

        n_samples = sum(tile.shape[1] for tile in self.tiles)
        products, contrasts, slopes = (
            sum(terms, np.zeros(terms[0].shape)) / n_samples
            for terms in zip(*self.team.map(sums, self.tiles), strict=True)
        )
        return _Point(rotation, contrasts, products @ rotation.T - np.diag(slopes))


def _change(moments: NDArray) -> float:
    """Return 1 - cos of the largest turn of an output in a Newton step, to second order."""
    curvatures = moments.diagonal() + np.finfo(np.float64).eps
    angles = (moments - moments.T) / (curvatures[:, None] + curvatures)
    return float(np.square(angles).sum(axis=1).max() / 2)


def _polar(matrix: NDArray) -> NDArray:
    """Return the orthogonal matrix nearest to `matrix`."""
    left, _, right = np.linalg.svd(matrix)
    return left @ right
