"""TournamentMulticlass against the vote of SVC, and of OneVsOneClassifier."""

from functools import partial

import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearn.multiclass import OneVsOneClassifier
from sklearn.tree import DecisionTreeClassifier

from sklearn_osh import TournamentMulticlass

from .. import data
from . import Workload
from .classifier import classifier


def recognise(make, split, clock):
    X, y, X_test, y_test = split
    model = make().fit(X, y)
    clock("one image", lambda: model.predict(X_test[:1]))
    return {"accuracy": np.mean(clock("predict", lambda: model.predict(X_test)) == y_test)}


def wrap(wrapper, estimator, split, clock):
    X, y, X_test, y_test = split
    model = clock("fit", lambda: wrapper(estimator).fit(X, y))
    return {"accuracy": np.mean(clock("predict", lambda: model.predict(X_test)) == y_test)}


WORKLOADS = [
    Workload(
        "tournament",
        "COIL-100, linear",
        data.coil100,
        partial(recognise, TournamentMulticlass),
        {
            name: partial(recognise, partial(classifier, name, kernel="linear"))
            for name in ("SVC", "intelex")
        },
    ),
    *(
        Workload(
            "tournament, any classifier",
            f"COIL-100, 32 objects, {type(estimator).__name__}",
            lambda: data.coil100(32),
            partial(wrap, TournamentMulticlass, estimator),
            {"OneVsOneClassifier": partial(wrap, OneVsOneClassifier, estimator)},
        )
        for estimator in (RidgeClassifier(), DecisionTreeClassifier(random_state=0))
    ),
]
