"""The leading eigenpairs of a positive semidefinite matrix that is known by its products.

Block Lanczos with full reorthogonalisation: a basis grows by the matrix times its newest block,
and the eigenpairs of the matrix within that basis approach the leading ones. A block holds as many
vectors as are wanted, so that a repeated eigenvalue is found as often as it occurs.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

# A pair is accepted at this residual, relative to its eigenvalue, whose own error is about the
# square of it. Each further digit costs most of one more product.
_RESIDUAL = 1e-6
# Or at this many roundings of the largest eigenvalue. Fewer may be out of the products' reach.
_ROUNDINGS = 20


def leading_eigenpairs(
    times: Callable[[NDArray], NDArray], start: NDArray, max_products: int
) -> tuple[NDArray, NDArray] | None:
    """Return a pair for each row of `start`, or None if `max_products` do not find them.

    `times` multiplies rows by the matrix. Eigenvalues descend, and eigenvectors are rows.
    """
    count = len(start)
    rounding = _ROUNDINGS * np.finfo(start.dtype).eps
    basis = images = start[:0]
    block = start
    for _ in range(max_products):
        # Twice, because what is left of a block that was nearly in the basis is rounding error.
        for _ in range(2):
            block = np.linalg.qr((block - (block @ basis.T) @ basis).T)[0].T
        basis = np.vstack([basis, block])
        block = times(block)
        images = np.vstack([images, block])
        values, vectors = np.linalg.eigh(images @ basis.T)
        values, weights = values[::-1][:count], vectors.T[::-1][:count].copy()
        if values[-1] <= 0:
            return None
        vectors = weights @ basis
        errors = (weights @ images - values[:, None] * vectors) / values[0]
        residuals = np.linalg.norm(errors, axis=1)
        if np.all(residuals <= np.maximum(_RESIDUAL * values / values[0], rounding)):
            return values, vectors
    return None
