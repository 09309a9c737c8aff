"""Settings that are one number or two."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._validation import check_number


def check_pair(name: str, value: Any, meaning: str, **limits: Any) -> tuple[Any, Any]:
    """Return the two numbers of a setting, where a single one stands for both.

    `meaning` spells the pair out for the error message; `limits` are those of `check_number`.
    """
    several = isinstance(value, tuple | list) or np.ndim(value) > 0
    pair = tuple(value) if several else (value, value)
    if len(pair) != 2:
        raise ValueError(f"{name} must be one number or {meaning}, not {value!r}.")
    for number in pair:
        check_number(name, number, **limits)
    kind = int if limits.get("integer") else float
    return kind(pair[0]), kind(pair[1])


def check_range(name: str, value: Any, **limits: Any) -> tuple[Any, Any]:
    """Return the `(low, high)` of a setting that is one number or a range."""
    low, high = check_pair(name, value, "(low, high)", **limits)
    if not 0 <= high - low < np.inf:
        raise ValueError(f"{name} must be a finite range from low to high, not {value!r}.")
    return low, high


def value_range_of(images: NDArray, value_range: Any) -> tuple[float, float]:
    """Return the range that was set, or else that of the images."""
    if value_range is None:
        return float(images.min()), float(images.max())
    if not isinstance(value_range, tuple | list | np.ndarray) or len(value_range) != 2:
        raise ValueError(f"value_range must be None or (low, high), not {value_range!r}.")
    return check_range("value_range", value_range)
