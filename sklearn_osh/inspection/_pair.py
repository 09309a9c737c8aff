"""The part of a model that tells two of its classes apart."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._estimators.classifier import OSHClassifier
from .._estimators.tournament import TournamentMulticlass
from .._pairs.layout import Layout
from ._steps import steps_of


@dataclass(frozen=True)
class Pair:
    """Two classes, the classifier that separates them, and the steps that come before it."""

    classes: tuple[Any, Any]
    steps: list[Any]
    classifier: Any
    alone: bool  # whether it was given their samples only, so that its `support_` indexes those


def pair_of(model: Any, classes: Any) -> Pair:
    """Find the pair in a fitted model. `None` stands for the classes of a two-class model."""
    *steps, classifier = steps_of(model)
    if not hasattr(classifier, "classes_"):
        raise ValueError(f"The model must end in a classifier, not {type(classifier).__name__}.")
    known = classifier.classes_.tolist()
    wanted = known if classes is None else np.ravel(classes).tolist()
    if len(wanted) != 2 or wanted[0] == wanted[1] or not all(label in known for label in wanted):
        raise ValueError(
            f"classes must be two of the model's {len(known)} classes, such as "
            f"{tuple(known[:2])}, not {classes!r}."
        )
    a, b = wanted
    if not isinstance(classifier, TournamentMulticlass):
        return Pair((a, b), steps, classifier, alone=False)
    number = Layout(np.ones(len(known), dtype=int)).number(*sorted(map(known.index, wanted)))
    *own_steps, player = steps_of(classifier.estimators_[number])
    alone = type(classifier._estimator()) is not OSHClassifier
    return Pair((a, b), steps + own_steps, player, alone)
