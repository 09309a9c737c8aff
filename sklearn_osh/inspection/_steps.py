"""The fitted steps inside a model, whatever pipelines, searches and wrappers hold them."""

import math
from typing import Any

from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from .._estimators.augmented import AugmentedClassifier
from .._image.shape import Shape, image_shape_of


def steps_of(model: Any) -> list[Any]:
    """Return the estimators that a sample passes through, in order."""
    check_is_fitted(model)
    return _unwrap(model)


def _unwrap(model: Any) -> list[Any]:
    if isinstance(model, Pipeline):
        return [inner for _, step in model.steps for inner in _unwrap(step)]
    if isinstance(model, AugmentedClassifier):
        return _unwrap(model.estimator_)
    if hasattr(model, "best_estimator_"):
        return _unwrap(model.best_estimator_)
    return [] if model in (None, "passthrough") else [model]


def pass_through(steps: list[Any], X: Any) -> Any:
    """Return `X` as the step after these sees it."""
    for step in steps:
        X = step.transform(X)
    return X


def shape_at(steps: list[Any], sample_shape: Shape, image_shape: Any) -> Shape:
    """Return the shape of the images that the last step gets as samples of `sample_shape`."""
    *before, last = steps
    known = [step.output_shape_ for step in before if hasattr(step, "output_shape_")]
    if any(hasattr(step, "components_") for step in before):
        known.append((1, math.prod(sample_shape)))  # features are not pixels
    if getattr(last, "_stack_shape", None):
        known.append(last._stack_shape)
    if image_shape is None and known and math.prod(known[-1]) == math.prod(sample_shape):
        return known[-1]
    return image_shape_of(sample_shape, image_shape)
