"""Samples and labels as users have them, brought to the form that each kind of kernel takes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, validate_data

from .._kernels.rows import are_canonical
from .._validation import check_and_flatten, is_clean, is_ready

MAX_FEATURES = np.iinfo(np.int32).max
# Labels of these dtypes can only be classes, so they are spared the slow checks.
CLASS_KINDS = "biuU"


def check_training_set(
    estimator: BaseEstimator, X: Any, y: ArrayLike, kernel: Any
) -> tuple[Any, NDArray[Any]]:
    """Return samples for this kernel and their labels, and record the features on the estimator."""
    if callable(kernel):
        labels = validate_data(estimator, y=y)
        check_consistent_length(X, labels)
        X = check_samples(estimator, X, kernel, reset=True)
    else:
        X = check_and_flatten(estimator, X, reset=True)
        are_classes = type(y) is np.ndarray and y.dtype.kind in CLASS_KINDS
        skips = are_classes and is_clean(X) and np.shape(y) == X.shape[:1]
        X, labels = validate_data(estimator, X, y, skip_check_array=skips, **_numeric(kernel))
        X = _canonical(X)
    if labels.dtype.kind not in CLASS_KINDS:
        check_classification_targets(labels)
    if kernel == "precomputed" and X.shape[0] != X.shape[1]:
        raise ValueError(f"A precomputed kernel must be square, but X has shape {X.shape}.")
    return X, labels


def check_samples(estimator: BaseEstimator, X: Any, kernel: Any, reset: bool = False) -> Any:
    """Return samples for this kernel. A callable gets them as they are, but for sparse formats."""
    if callable(kernel):
        if hasattr(X, "shape") and len(X.shape) == 2:
            validate_data(estimator, X, reset=reset, skip_check_array=True)
        return X.tocsr() if sparse.issparse(X) else X
    X = check_and_flatten(estimator, X, reset=False)
    if not is_ready(estimator, X, may_be_sparse=kernel != "precomputed"):
        X = validate_data(estimator, X, reset=False, **_numeric(kernel))
    elif sparse.issparse(X) and are_canonical(X.indices, X.indptr, len(X.data), *X.shape):
        return X
    return _canonical(X)


def sparse_result(matrix: Any) -> Any:
    """Return a matrix in the CSR class that scikit-learn is set to return."""
    wants_arrays = get_config()["sparse_interface"] == "sparray"
    return sparse.csr_array(matrix) if wants_arrays else sparse.csr_matrix(matrix)


def _numeric(kernel: str) -> dict[str, Any]:
    if kernel == "precomputed":
        return {"dtype": np.float64}
    return {"dtype": np.float64, "order": "C", "accept_sparse": "csr"}


def _canonical(X: Any) -> Any:
    """Return a CSR matrix with valid, sorted and distinct indices, leaving the caller's alone."""
    if not sparse.issparse(X):
        return X
    if X.shape[1] > MAX_FEATURES:
        raise ValueError(f"X has {X.shape[1]} features, but at most {MAX_FEATURES} are supported.")
    X = sparse.csr_array((X.data, X.indices, X.indptr), shape=X.shape)
    X.check_format()
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X
