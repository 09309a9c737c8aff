"""Checks of settings and weights, and the rule that a failed `fit` changes nothing."""

import functools
import math
from collections.abc import Callable, Collection
from numbers import Integral, Real
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.utils import check_array

# Past this many values, the fixed cost of validation does not show.
FEW_VALUES = 100_000


def all_or_nothing[Method: Callable[..., Any]](fit: Method) -> Method:
    """Put the estimator's attributes back as they were if `fit` fails or is interrupted."""

    @functools.wraps(fit)
    def guarded(self: Any, *args: Any, **kwargs: Any) -> Any:
        before = vars(self).copy()
        try:
            return fit(self, *args, **kwargs)
        except BaseException:
            self.__dict__ = before
            raise

    return cast(Method, guarded)


def check_number(
    name: str,
    value: Any,
    *,
    integer: bool = False,
    above: float | None = None,
    at_least: float | None = None,
    at_most: float | None = None,
    infinite: bool = False,
) -> None:
    """Raise a ValueError unless the setting is a number in range; finite, unless `infinite`."""
    if (
        isinstance(value, Integral if integer else Real)
        and (math.isfinite(value) or (infinite and value == math.inf))
        and (above is None or float(value) > above)
        and (at_least is None or float(value) >= at_least)
        and (at_most is None or float(value) <= at_most)
    ):
        return
    wanted = "an integer" if integer else "a number" if infinite else "a finite number"
    if above is not None:
        wanted += f" above {above:g}"
    if at_least is not None:
        wanted += f" of at least {at_least:g}"
    if at_most is not None:
        wanted += f" and at most {at_most:g}"
    raise ValueError(f"{name} must be {wanted}, not {value!r}.")


def check_option(name: str, value: Any, options: Collection[Any]) -> None:
    """Raise a ValueError unless the setting is one of `options`."""
    if not (value is None or np.isscalar(value)) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}.")


def check_n_jobs(n_jobs: Any) -> None:
    """Raise a ValueError unless `n_jobs` is None or a nonzero integer."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be None or a nonzero integer, not {n_jobs!r}.")


def check_weights(sample_weight: ArrayLike | None, n_samples: int) -> NDArray[np.float64]:
    """Return one finite, non-negative weight for each sample. The result may be the input."""
    if sample_weight is None:
        return np.ones(n_samples)
    if isinstance(sample_weight, Real):
        sample_weight = np.full(n_samples, sample_weight)
    weights = check_array(
        sample_weight, dtype=np.float64, order="C", ensure_2d=False, input_name="sample_weight"
    )
    if weights.shape != (n_samples,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {n_samples} samples.")
    if weights.min() < 0:
        raise ValueError(f"sample_weight must not be negative, but holds {weights.min():g}.")
    if not weights.any():
        raise ValueError("sample_weight is zero for every sample. At least one must have weight.")
    return weights


def is_clean(X: Any, *, may_be_sparse: bool = False) -> bool:
    """Whether `check_array`, which takes longer than a small prediction, would pass X as it is."""
    is_csr = may_be_sparse and type(X) in (sparse.csr_array, sparse.csr_matrix)
    values = X.data if is_csr else X
    return bool(
        type(values) is np.ndarray
        and X.ndim == 2
        and values.dtype == np.float64
        and values.flags.c_contiguous
        and 0 < values.size < FEW_VALUES
        and np.isfinite(values).all()
    )


def is_ready(estimator: Any, X: Any, *, may_be_sparse: bool = False) -> bool:
    """Whether X is clean, and has the features that the estimator was fitted on."""
    return (
        is_clean(X, may_be_sparse=may_be_sparse)
        and X.shape[1] == estimator.n_features_in_
        and not hasattr(estimator, "feature_names_in_")
    )


def flatten_images(X: Any) -> Any:
    """Return a stack of images as one flat row an image, and anything else as it is."""
    if not hasattr(X, "shape"):
        X = np.asarray(X)
    if len(X.shape) <= 2:
        return X
    return np.reshape(np.asarray(X), (X.shape[0], math.prod(X.shape[1:])))


def check_and_flatten(estimator: Any, X: Any, *, reset: bool) -> Any:
    """Flatten a stack, but first record or check its shape, which flat rows no longer show."""
    if not hasattr(X, "shape"):
        X = np.asarray(X)
    shape = tuple(X.shape[1:]) if len(X.shape) > 2 else None
    if reset:
        estimator._stack_shape = shape
    fitted = estimator._stack_shape
    if shape and fitted and [n for n in shape if n != 1] != [n for n in fitted if n != 1]:
        raise ValueError(
            f"X holds images of shape {shape}, but {type(estimator).__name__} was fitted on images "
            f"of shape {fitted}."
        )
    return flatten_images(X)
