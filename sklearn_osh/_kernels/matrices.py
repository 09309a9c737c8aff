"""Kernel matrices of each kind, which hand every thread a tiler of its own."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._indexing import take_rows
from .functions import Operand
from .products import ProductTiler, StoredProductTiler
from .tiler import CallableTiler, TableTiler, Tiler

# Rows of a callable's matrix asked for at once: few enough for Ctrl-C, enough to hide the call.
STRIP_VALUES = 1 << 18
DIAGONAL_BLOCK = 16


class KernelMatrix(Protocol):
    """Kernel values between sources and targets, which are named by their position."""

    def exact(self) -> Tiler:
        """Return a new float64 tiler."""

    def rough(self) -> Tiler | None:
        """Return a new tiler that trades accuracy for speed, if there is one."""


@dataclass(frozen=True)
class FormulaMatrix:
    """A built-in kernel, whose rough values are float32."""

    sources: Operand
    targets: Operand

    def exact(self) -> Tiler:
        return ProductTiler(self.sources.function, self.sources, self.targets)

    def rough(self) -> Tiler | None:
        if not self.sources.suits_single:
            return None
        return ProductTiler(self.sources.function, self.sources.single, self.targets.single)


@dataclass(frozen=True)
class StoredFormulaMatrix:
    """A built-in kernel among rows whose inner products are stored, so exact values come cheap."""

    operand: Operand

    def exact(self) -> Tiler:
        return StoredProductTiler(self.operand.function, self.operand)

    def rough(self) -> None:
        return None


@dataclass(frozen=True)
class Side:
    """The rows on one side of a kernel that the user supplies, with their sizes and errors."""

    rows: NDArray[np.int32]
    sizes: NDArray[np.float64]
    errors: NDArray[np.float64]

    @classmethod
    def of(cls, rows: NDArray[np.integer], magnitudes: Any = 1.0, error: float = 1e-14) -> Side:
        sizes = np.sqrt(np.maximum(magnitudes, np.full(len(rows), np.finfo(float).tiny)))
        return cls(rows.astype(np.int32), sizes, error * sizes)


@dataclass(frozen=True)
class TableMatrix:
    """A precomputed kernel, `table[target, source]`."""

    table: NDArray[np.float64]
    sources: Side
    targets: Side

    @classmethod
    def among(cls, table: NDArray[np.float64], rows: NDArray[np.integer]) -> TableMatrix:
        """Return the matrix of some rows of a square table against themselves."""
        # The diagonal bounds a positive semidefinite kernel; a sample row stands in for others.
        typical = np.abs(table[rows[0], rows]).mean()
        side = Side.of(rows, np.maximum(np.abs(table.diagonal()[rows]), typical))
        return cls(table, side, side)

    def exact(self) -> Tiler:
        return TableTiler(self.table.T, self.sources, self.targets)

    def rough(self) -> Tiler | None:
        if self.sources is not self.targets:
            return None
        # The transpose reads along memory. It should be equal, but nothing bounds the difference.
        side = Side.of(self.sources.rows, self.sources.sizes**2, error=1e30)
        return TableTiler(self.table, side, side)


@dataclass(frozen=True)
class CallableMatrix:
    """A kernel given as `function(targets, sources)`, on arrays or on any sequences."""

    function: Callable[[Any, Any], Any]
    source_data: Any
    target_data: Any
    sources: Side
    targets: Side
    is_averaged: bool = False  # with its transpose

    def for_training(self, budget: float) -> KernelMatrix:
        """Return this square matrix with its rows' sizes, and stored if `budget` bytes hold it."""
        n = len(self.sources.rows)
        everyone = np.arange(n)
        if 8 * n * n <= budget:
            table = np.empty((n, n))
            for strip in np.array_split(everyone, min(table.size // STRIP_VALUES + 1, n)):
                table[strip] = self.evaluate(everyone, strip).T
            return TableMatrix.among(table, everyone)
        blocks = np.array_split(everyone, n // DIAGONAL_BLOCK + 1)
        largest = [np.abs(self.evaluate(block, block)).max(axis=0) for block in blocks]
        side = Side.of(self.sources.rows, np.concatenate(largest))
        return replace(self, sources=side, targets=side)

    def for_prediction(self) -> KernelMatrix:
        """Return this matrix, stored if it is small enough for one call."""
        sources, targets = np.arange(len(self.sources.rows)), np.arange(len(self.targets.rows))
        if not 0 < len(sources) * len(targets) <= STRIP_VALUES:
            return self
        return TableMatrix(self.evaluate(sources, targets).T, Side.of(sources), Side.of(targets))

    def evaluate(self, sources: NDArray[np.integer], targets: NDArray[np.integer]) -> Any:
        """Return some values, a source to a row."""
        values = self._call(sources, targets)
        return (values + self._call(targets, sources).T) / 2 if self.is_averaged else values

    def _call(self, sources: NDArray[np.integer], targets: NDArray[np.integer]) -> Any:
        values = self.function(
            take_rows(self.target_data, self.targets.rows[targets]),
            take_rows(self.source_data, self.sources.rows[sources]),
        )
        values = np.asarray(values.toarray() if sparse.issparse(values) else values, dtype=float)
        if values.shape != (len(targets), len(sources)):
            raise ValueError(
                f"The kernel returned shape {values.shape} for {len(targets)} rows against "
                f"{len(sources)}. It must return one value for each pair of rows."
            )
        if not np.isfinite(values).all():
            raise ValueError("The kernel returned NaN or infinity. Its values must be finite.")
        return values.T

    def exact(self) -> Tiler:
        return CallableTiler(self.evaluate, self.sources, self.targets)

    def rough(self) -> None:
        return None
