"""A second pass, for coefficients so large that the kernel's rounding could hide a violation."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .._dual.problem import Status
from .._kernels.functions import NEGLIGIBLE
from .._kernels.kernels import FormulaKernel
from .job import Options
from .ledger import Ledger
from .training import fit_pairs

# A certificate's allowance for rounding covers errors in the kernel up to this share of it.
COVERED = 0.5


def refine(kernel: FormulaKernel, ledger: Ledger, options: Options, promised_tol: float) -> None:
    """Go on from a ledger's answer with every digit of the values that it magnifies, if any.

    The options may aim below `promised_tol`, by which the answer will be judged.
    """
    rounding, status = ledger.certificates["rounding"], ledger.certificates["status"]
    would_pass = np.flatnonzero((rounding < promised_tol) & (status == Status.FINISHED))
    pairs = would_pass[rounding[would_pass] * kernel.function.growth >= NEGLIGIBLE * options.tol]
    if not len(pairs):
        return
    heavy, hashes = np.zeros(len(kernel.points), bool), kernel.points.hashes()
    for pair in pairs:
        lines, rows = ledger.layout.cells(*(side[pair] for side in ledger.layout.pairs))
        shares = _running_shares(
            ledger.coef[lines, rows] * kernel.operand.sizes[rows], hashes[rows]
        )
        heavy[rows] |= shares * kernel.function.growth > max(
            COVERED, NEGLIGIBLE * options.tol / rounding[pair]
        )
    if heavy.any():
        ledger.later = None  # which has its own answer by now
        fit_pairs(kernel.with_every_digit(heavy), ledger, replace(options, refining=True))


def _running_shares(terms: NDArray[np.float64], hashes: NDArray[np.int64]) -> NDArray[np.float64]:
    """Return the joint error of each term and all lighter ones, as a share of the worst case.

    The errors of different rows add up as their squares do, but copies of a row err alike.
    """
    kinds, terms = np.unique(hashes, return_inverse=True)[1], terms / (abs(terms).sum() or 1)
    squares = np.maximum(np.bincount(kinds, terms) ** 2, np.bincount(kinds, terms**2))
    rising = np.sort(squares)
    return np.sqrt(rising.cumsum())[rising.searchsorted(squares, "right") - 1][kinds]
