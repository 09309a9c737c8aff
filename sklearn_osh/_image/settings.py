"""Settings that are one number or two."""

from typing import Any

import numpy as np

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
