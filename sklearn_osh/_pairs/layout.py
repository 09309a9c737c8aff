"""Where each class's rows and each pair's coefficients are."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._lazy import lazy


@dataclass(frozen=True)
class Layout:
    """Rows sorted by class, `counts[c]` of class c."""

    counts: NDArray[np.integer]

    @lazy
    def starts(self) -> NDArray[np.int32]:
        """Each class's first row, and then the number of rows."""
        starts = np.zeros(len(self.counts) + 1, dtype=np.int32)
        starts[1:] = self.counts.cumsum()
        return starts

    @lazy
    def pairs(self) -> tuple[NDArray[np.intp], ...]:
        """Each pair's first class, and its second."""
        classes = np.arange(len(self.counts))
        return np.nonzero(classes[:, None] < classes)

    @property
    def n_pairs(self) -> int:
        return len(self.counts) * (len(self.counts) - 1) // 2

    def number(self, a: int, b: int) -> int:
        """Return the place of the pair a < b."""
        return a * (2 * len(self.counts) - a - 3) // 2 + b - 1

    def cells(self, a: int, b: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Return the index of a pair's coefficients. Its second half is the pair's rows."""
        rows = np.r_[self.starts[a] : self.starts[a + 1], self.starts[b] : self.starts[b + 1]]
        return np.repeat([b - 1, a], self.counts[[a, b]]), rows

    def sums(
        self, coef: NDArray[np.float64], values: NDArray[np.float64], absolute: bool = False
    ) -> NDArray[np.float64]:
        """Return each pair's sum of coefficient * value over its rows."""
        by_class = np.empty((len(self.counts), len(coef)))
        for c, (start, stop) in enumerate(zip(self.starts, self.starts[1:], strict=False)):
            block = coef[:, start:stop]
            by_class[c] = np.einsum("ij,j", abs(block) if absolute else block, values[start:stop])
        first, second = self.pairs
        return by_class[first, second - 1] + by_class[second, first]
