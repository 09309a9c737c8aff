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


def shape_after(steps: list[Any], sample_shape: Shape, image_shape: Any) -> Shape:
    """Return the shape of the images that these steps give out as samples of `sample_shape`."""
    published = [step.output_shape_ for step in steps if hasattr(step, "output_shape_")]
    if image_shape is None and published and math.prod(published[-1]) == math.prod(sample_shape):
        return published[-1]
    return image_shape_of(sample_shape, image_shape)
