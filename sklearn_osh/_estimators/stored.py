"""A check of a loaded classifier's arrays, which compiled code will index without checking."""

from typing import Any

import numpy as np
from scipy import sparse

from .._indexing import count_rows


def check_stored_model(model: Any) -> None:
    """Raise a ValueError unless the fitted attributes agree with each other."""
    n_classes, n_support = len(model.classes_), len(model.support_)
    counts, vectors, kernel = model.n_support_, model.support_vectors_, model._fitted_kernel["name"]
    sound = {
        "n_support_": len(counts) == n_classes and counts.min() >= 0 and counts.sum() == n_support,
        "dual_coef_": _is_matrix(model.dual_coef_, (n_classes - 1, n_support)),
        "intercept_": model.intercept_.shape == (n_classes * (n_classes - 1) // 2,),
    }
    if callable(kernel):
        sound["support_"] = count_rows(model._support_samples) == n_support
    elif kernel == "precomputed":
        sound["support_"] = np.all((model.support_ >= 0) & (model.support_ < model.n_features_in_))
    else:
        sound["support_vectors_"] = _is_matrix(vectors, (n_support, model.n_features_in_))
    if faulty := [name for name, is_sound in sound.items() if not is_sound]:
        raise ValueError(
            f"This model was changed or damaged after fit: {' and '.join(faulty)} no longer "
            "match its other attributes in shape, range or dtype. Fit it again."
        )


def _is_matrix(matrix: Any, shape: tuple[int, int]) -> bool:
    if sparse.issparse(matrix):
        if matrix.format != "csr":
            return False
        sparse.csr_array(matrix).check_format()
    return bool(matrix.shape == shape and matrix.dtype == np.float64)
