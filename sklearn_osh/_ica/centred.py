"""Products with a table less its column means, which is never formed whole.

Each tile is centred before it is multiplied. Correcting the product afterwards would save a
subtraction, and lose every digit of a column with a large offset.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from sklearn_osh._threads import Team, slices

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
        tiles = self._tiles(of_columns=False)
        return self._add_up(lambda tile: tile.sum(axis=0), tiles, self.X.shape[1])

    def sum_of_squares(self) -> float:
        """Return the trace of the Gram matrix."""
        tiles = self._tiles(of_columns=False)
        return float(self._add_up(lambda tile: np.vdot(tile, tile), tiles, 1))

    def gram(self) -> NDArray:
        """Return the smaller of the two Gram matrices."""
        size = min(self.X.shape)
        return self._add_up(lambda tile: tile.T @ tile, self._tiles(self.is_wide, size), size**2)

    def gram_times(self, vectors: NDArray) -> NDArray:
        """Return `vectors @ gram()` without forming the Gram matrix."""
        tiles = self._tiles(self.is_wide, len(vectors))
        return self._add_up(lambda tile: (vectors @ tile.T) @ tile, tiles, vectors.size)

    def project(self, vectors: NDArray, *, columns: bool = False) -> NDArray:
        """Return the inner product of each row, or each column, with each row of `vectors`."""
        tiles = self._tiles(columns, len(vectors))
        return np.concatenate(self.team.map(lambda tile: tile() @ vectors.T, tiles))

    def _tiles(self, of_columns: bool, n_products: int = 1) -> list[Callable[[], NDArray]]:
        """Return a function for each tile, which makes its lines: whole rows or whole columns."""
        lines, means = self.X, np.broadcast_to(self.mean, self.X.shape)
        if of_columns:
            lines, means = lines.T, means.T
        step = max(_TILE_VALUES // lines.shape[1], min(_DEPTH * n_products, _MAX_DEPTH))

        def make(cut: slice) -> NDArray:
            return np.asarray(lines[cut] - means[cut], self.rounded_to)

        return [partial(make, cut) for cut in slices(len(lines), step)]

    def _add_up(
        self, term: Callable[[NDArray], NDArray], tiles: list[Callable[[], NDArray]], size: int
    ) -> NDArray:
        """Return the sum of a term of `size` values over the tiles, added in their order."""
        total: NDArray = np.zeros((), np.float32)  # widens to the type of the terms
        for batch in slices(len(tiles), max(_WAITING_VALUES // size, self.team.size)):
            total = sum(self.team.map(lambda tile: term(tile()), tiles[batch]), total)
        return total
