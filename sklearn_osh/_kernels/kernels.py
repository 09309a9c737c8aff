"""The three kinds of kernel, each bound to some rows: for training, or as support vectors."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._indexing import count_rows
from .._lazy import lazy
from .functions import Function, Operand
from .matrices import (
    CallableMatrix,
    FormulaMatrix,
    KernelMatrix,
    Side,
    StoredFormulaMatrix,
    TableMatrix,
)
from .points import Points

# A user's kernel is checked for symmetry on this many rows, to a precision that float32 can meet.
SYMMETRY_SAMPLE = 16
SYMMETRY_TOLERANCE = 1e-5


@dataclass(frozen=True)
class FormulaKernel:
    """A built-in kernel. Where that is harmless and saves digits, it moves the origin."""

    function: Function
    points: Points

    @lazy
    def origin(self) -> NDArray[np.float64] | None:
        return self.points.origin() if self.function.ignores_origin and len(self.points) else None

    @lazy
    def centred(self) -> Points:
        return self.points.shifted(self.origin)

    @lazy
    def operand(self) -> Operand:
        return Operand.of(self.function, self.centred)

    def with_every_digit(self, rows: NDArray[np.bool_]) -> FormulaKernel:
        return replace(self, function=replace(self.function, every_digit=rows))

    def among(self, budget: float) -> KernelMatrix:
        """Return the matrix of the rows against themselves."""
        if self.centred.stored:
            return StoredFormulaMatrix(self.operand)
        return FormulaMatrix(self.operand, self.operand)

    def facing(self, X: Any) -> KernelMatrix:
        """Return the matrix of the rows against new samples."""
        samples = Points.of(X).shifted(self.origin)
        return FormulaMatrix(self.operand, Operand.of(self.function, samples, self.operand))


@dataclass(frozen=True)
class TableKernel:
    """A precomputed kernel, in which `rows` are positions in the training table."""

    rows: NDArray[np.integer]
    table: Any = None

    def among(self, budget: float) -> KernelMatrix:
        table, sample = self.table, _sample(self.rows)
        if _is_asymmetric(table[sample], table[:, sample].T, "precomputed"):
            table = (table + table.T) / 2
        return TableMatrix.among(table, self.rows)

    def facing(self, X: Any) -> KernelMatrix:
        return TableMatrix(X, Side.of(self.rows), Side.of(np.arange(len(X))))


@dataclass(frozen=True)
class CallableKernel:
    """A function of two sets of samples, bound to some `rows` of `samples`."""

    function: Callable[[Any, Any], Any]
    samples: Any
    rows: NDArray[np.integer]

    def among(self, budget: float) -> KernelMatrix:
        rows, sample = np.arange(len(self.rows)), _sample(np.arange(len(self.rows)))
        side = Side.of(self.rows)
        matrix = CallableMatrix(self.function, self.samples, self.samples, side, side)
        across, down = matrix.evaluate(sample, rows), matrix.evaluate(rows, sample).T
        is_averaged = _is_asymmetric(across, down, "callable")
        return replace(matrix, is_averaged=is_averaged).for_training(budget)

    def facing(self, X: Any) -> KernelMatrix:
        targets = Side.of(np.arange(count_rows(X)))
        matrix = CallableMatrix(self.function, self.samples, X, Side.of(self.rows), targets)
        return matrix.for_prediction()


def _sample(rows: NDArray[np.integer]) -> NDArray[np.integer]:
    return rows[:: len(rows) // SYMMETRY_SAMPLE + 1]


def _is_asymmetric(across: Any, down: Any, kind: str) -> bool:
    """Compare some rows of a kernel matrix with the same columns, and warn if they differ."""
    if differ := bool(np.abs(across - down).max() > SYMMETRY_TOLERANCE * np.abs(across).max()):
        message = f"The {kind} kernel is not symmetric, so (K + K.T) / 2 is fitted instead."
        warnings.warn(message, stacklevel=2)
    return differ


type Kernel = FormulaKernel | TableKernel | CallableKernel


def is_linear(kernel: Kernel) -> bool:
    return isinstance(kernel, FormulaKernel) and kernel.function.name == "linear"
