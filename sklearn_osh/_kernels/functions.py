"""The built-in kernel functions, and bounds on their values and their rounding errors."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from .._lazy import lazy
from .points import Points
from .products import TileShape, tile_shape

FORMULAS = ("linear", "poly", "rbf", "sigmoid")
# Inside this range, and with sizes above the floor, float32 neither overflows nor loses more to
# underflow than the error bounds allow.
SINGLE_RANGE = 1e12
SIZE_FLOOR = 1e-9
# Rough values with a larger relative error bound than this cannot guide a solver.
ROUGH_ERROR_LIMIT = 1e-2
# Sums of kernel values need some headroom below float64's largest number.
LARGEST_VALUE = 1e290
# Cancellation limits: the usual one loses two or three digits; the strict one, for a large C,
# has more distances measured directly.
USUAL_CANCELLATION, STRICT_CANCELLATION = 256.0, 16.0
# Lost digits are harmless while they could change a sum by this share of `tol` at most.
NEGLIGIBLE = 1 / 16


def resolve_gamma(gamma: str | float, points: Points, weights: NDArray[np.float64]) -> float:
    """Return the number that a setting of gamma stands for, with rows counted by their weight."""
    if gamma == "scale":
        variance = points.variance(weights)
        return 1 / (points.n_features * variance) if variance else 1.0
    return 1 / points.n_features if gamma == "auto" else float(gamma)


@dataclass(frozen=True)
class Function:
    """A built-in kernel, as f(scale * x.z + term(x) + term(z)).

    Past `cancellation_limit`, gamma * (|x|^2 + |z|^2) costs an rbf value too many digits, and the
    distance between close rows is measured directly. The values of the rows that `every_digit`
    marks are right to their last digit, which is slow.
    """

    name: str
    gamma: float = 1.0
    degree: int = 1
    coef0: float = 0.0
    cancellation_limit: float = USUAL_CANCELLATION
    every_digit: NDArray[np.bool_] | None = None

    def fit_for(self, mass: float, tol: float) -> Function:
        """Return the function with the accuracy needed where |coef| may sum to `mass`."""
        if not self.growth or mass * np.finfo(float).eps * self.growth < NEGLIGIBLE * tol:
            return self
        return replace(self, cancellation_limit=STRICT_CANCELLATION)

    @property
    def growth(self) -> float:
        """By about how many roundings a value is off, if `every_digit` could mend that."""
        growths = {"linear": 2, "poly": 2 * self.degree, "rbf": self.cancellation_limit}
        return growths.get(self.name, 0)

    @property
    def scale(self) -> float:
        return 2 * self.gamma if self.name == "rbf" else self.gamma

    @property
    def ignores_origin(self) -> bool:
        """Whether moving all rows alike leaves the dual problem as it is."""
        return self.name in ("linear", "rbf")


@dataclass(frozen=True)
class Operand:
    """One side of a kernel matrix: its points, and what the function needs to know of each.

    Products come from `points`, and direct distances from the same rows `unshifted`.
    """

    function: Function
    points: Points
    unshifted: Points
    squared_norms: NDArray[np.float64]
    nonzeros: NDArray[np.float64]
    tile_shape: TileShape
    vocabulary: NDArray[np.int32] | None

    @classmethod
    def of(cls, function: Function, points: Points, facing: Operand | None = None) -> Operand:
        """Prepare points as sources or, if they are `facing` some sources, as their targets."""
        skips_zeros = not (facing or points.stored) and points.dense and points.mostly_zero
        kept = points.compressed() if skips_zeros else points
        shape = tile_shape(points) if facing is None else facing.tile_shape
        vocabulary = points.vocabulary() if facing is None else facing.vocabulary
        if vocabulary is not None:
            kept = kept.renumbered(vocabulary)
        unshifted, nonzeros = points.unshifted or kept, points.moments[:, 2]
        operand = cls(function, kept, unshifted, points.squared_norms, nonzeros, shape, vocabulary)
        with np.errstate(over="ignore", invalid="ignore"):
            largest = max(operand._reach.max(initial=0), operand.sizes.max(initial=0) ** 2)
        if not largest < LARGEST_VALUE:
            raise ValueError(
                f"The {function.name} kernel overflows float64 on this data, whose values reach "
                f"{np.abs(points.values).max():.3g}, with gamma={function.gamma:.3g}. Scale the "
                "data, or lower gamma or degree."
            )
        return operand

    @lazy
    def _reach(self) -> NDArray[np.float64]:
        """A bound on the function's argument: it is at most sqrt(reach[i] * reach[j])."""
        offset = abs(self.function.coef0) if self.function.name in ("poly", "sigmoid") else 0
        return self.function.gamma * self.squared_norms + offset

    @lazy
    def terms(self) -> NDArray[np.float64]:
        if self.function.name == "rbf":
            return -self._reach
        return np.full(len(self.points), self.function.coef0 / 2)

    @lazy
    def largest_term(self) -> float:
        return float(self._reach.max(initial=0))

    @lazy
    def mean_length(self) -> float:
        return self.points.n_features if self.tile_shape.blas_lanes else self.points.mean_length

    @lazy
    def sizes(self) -> NDArray[np.float64]:
        if self.function.name in ("rbf", "sigmoid"):
            return np.ones(len(self.points))
        sizes = self._reach ** (self.function.degree / 2)
        return np.maximum(sizes, SIZE_FLOOR) if self._is_single else sizes

    @lazy
    def errors(self) -> NDArray[np.float64]:
        # A product of n nonzero terms, summed in any order from rounded inputs, is off by at most
        # (n + 2) u |x| |z|; scaling, adding the terms and a change of base cost a few u more.
        # tanh never enlarges an error, exp turns it into a relative one, and a power multiplies the
        # relative one by its degree. Evaluating the function (5 u for exp) and summing a tile's
        # rows add the rest, of which each side carries half.
        unit = float(np.finfo(self.points.values.dtype).eps) / 2 * 1.01
        argument = (self.nonzeros + 11) * unit
        rest = (self.tile_shape.max_height + 8) * unit / 2
        if self.function.name in ("rbf", "sigmoid"):
            errors = argument * self._reach + rest
        else:
            errors = (self.function.degree * argument + rest) * self.sizes
        if self._is_single:
            errors[np.maximum(self.squared_norms, self.sizes) > SINGLE_RANGE] = np.inf
        return errors

    @lazy
    def single(self) -> Operand:
        """The same rows in float32."""
        return replace(self, points=self.points.single())

    @lazy
    def suits_single(self) -> bool:
        """Whether float32 is accurate enough on these rows to be worth trying."""
        function = self.function
        return bool(
            function.name != "linear"
            and function.every_digit is None
            and max(function.gamma, abs(function.coef0)) < SINGLE_RANGE
            and self.sizes.max(initial=0) > 1e3 * SIZE_FLOOR
            and np.all(self.single.errors < ROUGH_ERROR_LIMIT * self.single.sizes)
        )

    @property
    def _is_single(self) -> bool:
        return self.points.values.dtype == np.float32
