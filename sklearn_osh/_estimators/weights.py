"""Handing sample weights to a wrapped estimator."""

from typing import Any

from sklearn import get_config
from sklearn.pipeline import Pipeline


def weight_argument(estimator: Any, weights: Any) -> dict[str, Any]:
    """Return the keyword by which `fit` takes weights. A pipeline's go to its last step."""
    prefix = ""
    while isinstance(estimator, Pipeline) and not get_config()["enable_metadata_routing"]:
        step, estimator = estimator.steps[-1]
        prefix += f"{step}__"
    return {f"{prefix}sample_weight": weights}
