"""Clones of a corrupter, or of a pipeline of them, for those who apply it themselves."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone


def active_clone(corrupter: Any, random: np.random.RandomState | None = None) -> BaseEstimator:
    """Return a clone in which every step has `when="always"`, and a new seed from any `random`."""
    if not hasattr(corrupter, "fit_transform") or isinstance(corrupter, type):
        raise ValueError(
            f"{corrupter!r} cannot corrupt images. Pass a transformer, such as NoiseCorrupter()."
        )
    copy = clone(corrupter)
    for name in sorted(copy.get_params()):
        setting = name.rpartition("__")[2]
        if setting == "when":
            copy.set_params(**{name: "always"})
        elif setting == "random_state" and random is not None:
            copy.set_params(**{name: random.randint(np.iinfo(np.int32).max)})
    return copy
