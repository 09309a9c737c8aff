"""Each estimator's methods beside its nearest in scikit-learn, on a tiny input and a large one."""

from functools import partial

from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.decomposition import FastICA
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

import sklearn_osh as osh

from .. import data
from . import Workload

GRID = {"C": [1, 10, 100]}
RIVALS = {
    "OSHClassifier": (osh.OSHClassifier(), SVC()),
    "TournamentMulticlass": (osh.TournamentMulticlass(), SVC(kernel="linear")),
    "OSHClassifierCV": (osh.OSHClassifierCV(None, GRID), GridSearchCV(SVC(), GRID)),
    "AugmentedClassifier": (osh.AugmentedClassifier(), SVC()),
    "ICAFeatures": (osh.ICAFeatures(4, random_state=0), FastICA(4, random_state=0)),
}
INPUTS = {"iris": lambda: data.bundled(load_iris), "usps": lambda: data.pixels("usps")}


def every_method(model, split, clock):
    X, y, X_test, _ = split
    clock("fit", lambda: model.fit(X, y))
    one = X_test[:1]
    if hasattr(model, "predict"):
        clock("apply", lambda: model.predict(X_test))
        clock("one row", lambda: model.predict(one))
        clock("other", lambda: model.decision_function(X_test))
    else:
        features = clock("apply", lambda: model.transform(X_test))
        clock("one row", lambda: model.transform(one))
        clock("other", lambda: model.inverse_transform(features))
    return {}


def race(name, source, load):
    ours, theirs = RIVALS[name]
    peers = {type(theirs).__name__: partial(every_method, theirs)}
    return Workload("methods", f"{name}, {source}", load, partial(every_method, ours), peers)


WORKLOADS = [
    *(race(name, source, load) for name in RIVALS for source, load in INPUTS.items()),
    race("OSHClassifier", "iris as CSR", lambda: data.mapped(INPUTS["iris"](), sparse.csr_matrix)),
]
