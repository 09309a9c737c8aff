"""Products with a table less its column means, which is never formed whole.

Each tile is centred before it is multiplied. Correcting the product afterwards would save a
subtraction, and lose every digit of a column with a large offset.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._threads import Team, slices

# Values in a tile. Smaller tiles stay in cache; larger ones make fewer calls from Python.
_TILE_VALUES = 2**17
# The fewest lines in a tile for each column of the product, so that BLAS has depth to work with
# and adding up the tiles' products costs little. More make for fewer tiles to share out.
_DEPTH = 2
# Past this many lines more depth gains little, and a tile would be most of a large table.
_MAX_DEPTH = 2048
# Values in the products that wait to be added. More let threads run longer between meetings.
_WAITING_VALUES = 2**20


def float_type(X: NDArray) -> np.dtype:
    """Return the type of results for this input: float32 for float32, and otherwise float64."""
    return np.dtype(np.float32 if X.dtype == np.float32 else np.float64)


def column_means(X: NDArray, team: Team) -> NDArray:
    """Return the mean of each column, exact for a constant one and unharmed by offsets."""
    first = X[0].astype(np.float64)
    return (first + Centred(X, first, team).column_sums() / len(X)).astype(float_type(X))


@dataclass(frozen=True)
class Centred:
    """The table `X - mean`, in the wider of their two types unless it is `rounded_to` another."""

    X: NDArray
    mean: NDArray
    team: Team
    rounded_to: np.dtype | None = None

    @property
    def is_wide(self) -> bool:
        """Whether the smaller Gram matrix is that of the rows."""
        return self.X.shape[0] < self.X.shape[1]

    def column_sums(self) -> NDArray:
        """Return the sum of the rows."""
        return self._add_up(lambda tile: tile.sum(axis=0), self.X.shape[1])

    def sum_of_squares(self) -> float:
        """Return the trace of the Gram matrix."""
        return float(self._add_up(lambda tile: np.vdot(tile, tile), 1))

    def gram(self) -> NDArray:
        """Return the smaller of the two Gram matrices."""
        size = min(self.X.shape)
        return self._add_up(lambda tile: tile.T @ tile, size**2, self.is_wide, size)

    def gram_times(self, vectors: NDArray) -> NDArray:
        """Return `vectors @ gram()` without forming the Gram matrix."""
        return self._add_up(
            lambda tile: (vectors @ tile.T) @ tile, vectors.size, self.is_wide, len(vectors)
        )

    def project(self, vectors: NDArray, *, columns: bool = False) -> NDArray:
        """Return the inner product of each row, or each column, with each row of `vectors`."""
        dtype = np.result_type(self.X, self.mean, vectors)
        products = np.empty((self.X.shape[columns], len(vectors)), dtype)
        self.team.map(
            lambda cut: np.matmul(self._tile(cut, columns), vectors.T, out=products[cut]),
            self._cuts(columns, len(vectors)),
        )
        return products

    def _cuts(self, columns: bool, n_products: int) -> list[slice]:
        """Return the lines of each tile: whole rows, or whole columns."""
        n_lines, length = self.X.T.shape if columns else self.X.shape
        return slices(n_lines, max(_TILE_VALUES // length, min(_DEPTH * n_products, _MAX_DEPTH)))

    def _tile(self, cut: slice, columns: bool) -> NDArray:
        tile = (self.X[:, cut] - self.mean[cut]).T if columns else self.X[cut] - self.mean
        return np.asarray(tile, self.rounded_to)

    def _add_up(
        self,
        term: Callable[[NDArray], NDArray],
        size: int,
        columns: bool = False,
        n_products: int = 1,
    ) -> NDArray:
        """Return the sum of a term of `size` values over the tiles, added in their order."""

        def term_of_cut(cut: slice) -> NDArray:
            return term(self._tile(cut, columns))

        cuts = self._cuts(columns, n_products)
        total: NDArray = np.zeros((), np.float32)  # widens to the type of the terms
        for batch in slices(len(cuts), max(_WAITING_VALUES // size, self.team.size)):
            total = sum(self.team.map(term_of_cut, cuts[batch]), total)
        return total
