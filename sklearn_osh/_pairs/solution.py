"""The answer for all pairs, in terms of the caller's data, and whether it keeps the promise."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning

from .._dual.problem import Status
from .._kernels.kernels import FormulaKernel, Kernel, is_linear
from .classes import Classes
from .job import Inseparable, Options
from .ledger import Ledger
from .linear import origin_terms
from .refining import refine
from .training import fit_pairs
from .warm_start import EarlierFit

# A linear kernel is solved on centred rows but checked on the caller's, where rounding is larger.
# The solver leaves this share of `tol` for it.
OFFSET_ALLOWANCE = 0.75


@dataclass(frozen=True)
class Solution:
    """Coefficients on the rows that were fitted, and a certificate for each pair."""

    coef: NDArray[np.float64]
    ceilings: NDArray[np.float64]
    certificates: NDArray[np.void]
    converged: bool

    def repeats(self, other: Solution | None) -> bool:
        """Whether another has the same hyperplanes."""
        return (
            other is not None
            and np.array_equal(self.certificates["intercept"], other.certificates["intercept"])
            and np.array_equal(self.coef, other.coef)
        )

    def margins(self, w: NDArray[np.float64] | None) -> NDArray[np.float64]:
        """Return 2 / |w|. The certificate's |w|^2 is a difference of large sums, unlike w's own."""
        squares = self.certificates["squared_norm"] if w is None else np.einsum("ij,ij->i", w, w)
        with np.errstate(divide="ignore"):
            return 2 / np.sqrt(np.abs(squares))


def solve(
    kernel: Kernel,
    classes: Classes,
    rising_C: Sequence[float],
    earlier: EarlierFit | None,
    options: Options,
) -> Iterator[Solution]:
    """Fit all pairs for each C, and yield the answers. An infinite C must come alone."""
    ledgers: list[Ledger] = []
    for C in reversed(rising_C):
        ledgers.insert(0, Ledger(classes.layout, classes.ceilings(C), next(iter(ledgers), None)))
    if earlier is not None:
        earlier.start(ledgers[0], classes)
    is_offset = is_linear(kernel) and kernel.origin is not None  # type: ignore[union-attr]
    aim = replace(options, tol=options.tol * (1 - OFFSET_ALLOWANCE)) if is_offset else options
    try:
        fit_pairs(kernel, ledgers[0], aim)
        if isinstance(kernel, FormulaKernel):
            for ledger in ledgers:
                refine(kernel, ledger, aim, options.tol)
    except Inseparable as error:
        raise ValueError(
            f"The {classes.name_pair(*error.args)} cannot be separated with this kernel, by any "
            "margin that float64 can resolve, so C=inf has no solution. Use a finite C; and if the "
            "features differ much in size, scale them."
        ) from None
    for ledger in ledgers:
        if is_offset:
            _restore_origin(kernel, ledger)
        yield _verdict(ledger, classes, options)


def _verdict(ledger: Ledger, classes: Classes, options: Options) -> Solution:
    """Return a ledger's answer. Warn unless all its pairs are provably within `tol`."""
    certificates = ledger.certificates
    if not classes.layout.counts.all():
        # A class without rows loses to any other, everywhere.
        first, second = (classes.layout.counts[side] > 0 for side in classes.layout.pairs)
        certificates["intercept"][~first], certificates["intercept"][~second] = -1, 1
    if not (np.isfinite(certificates["intercept"]).all() and np.isfinite(ledger.coef).all()):
        raise ValueError("The coefficients overflow float64. Lower C, or scale the data.")
    excess = certificates["violation"] + certificates["rounding"] - options.tol
    if not (converged := bool((excess <= 0).all())):
        message = _shortfall(certificates, excess, classes, options)
        warnings.warn(message, ConvergenceWarning, stacklevel=6)
    return Solution(ledger.coef, ledger.ceilings, certificates, converged)


def _restore_origin(kernel: Any, ledger: Ledger) -> None:
    layout, certificates = ledger.layout, ledger.certificates
    certificates["intercept"] -= origin_terms(kernel, layout, ledger.coef)
    norms = np.sqrt(kernel.points.squared_norms)
    rounding = np.finfo(float).eps * norms.mean() * layout.sums(ledger.coef, norms, absolute=True)
    certificates["rounding"] = np.maximum(certificates["rounding"], rounding)


def _shortfall(certificates: Any, excess: Any, classes: Classes, options: Options) -> str:
    """Say how far the worst pair got, and what would help."""
    pair = int(np.argmax(excess))
    worst = certificates[pair]
    names = classes.name_pair(*(side[pair] for side in classes.layout.pairs))
    report = f"The KKT violation for {names} is {worst['violation']:.2g}"
    if worst["status"] != Status.OUT_OF_STEPS:
        report += (
            f", but float64 rounding leaves it uncertain by {worst['rounding']:.2g}, so "
            f"tol={options.tol:g} cannot be certified. Centre and scale the features (as "
            "StandardScaler does), lower C, gamma or degree, or raise tol."
        )
    elif options.max_iter >= 0:
        report += (
            f" after max_iter={options.max_iter} steps, above tol={options.tol:g}. Raise max_iter, "
            "or set it to -1."
        )
    else:
        other = "" if options.solver == "auto" else "use solver='auto', "
        report += (
            f" after {worst['steps']} steps, above tol={options.tol:g}: the problem is "
            f"ill-conditioned. Scale the features, {other}or lower C."
        )
    if len(excess) > 1:
        report += f" {np.count_nonzero(~(excess <= 0))} of {len(excess)} pairs fall short."
    return report
