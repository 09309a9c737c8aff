"""OSHClassifier against SVC and scikit-learn-intelex."""

import importlib
from functools import partial

import numpy as np
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, make_classification

from tests.optimality import kkt_violations

from .. import data
from . import Workload

CLASSIFIERS = {
    "ours": ("sklearn_osh", "OSHClassifier"),
    "SVC": ("sklearn.svm", "SVC"),
    "intelex": ("sklearnex.svm", "SVC"),
}


def classifier(name, **settings):
    module, attribute = CLASSIFIERS[name]
    return getattr(importlib.import_module(module), attribute)(**settings)


def fit_and_predict(name, settings, split, clock):
    X, y, X_test, y_test = split
    model = classifier(name, **settings)
    clock("fit", lambda: model.fit(X, y))
    predicted = clock("predict", lambda: model.predict(X_test))
    if not hasattr(model, "gamma_"):
        model.gamma_ = scale_gamma(X) if model.gamma == "scale" else model.gamma
    violation = kkt_violations(model, X.astype(float, copy=False), y).max()
    return {"KKT": violation, "accuracy": np.mean(predicted == y_test)}


def scale_gamma(X):
    variance = X.multiply(X).mean() - X.mean() ** 2 if sparse.issparse(X) else X.var(dtype=float)
    return 1 / (X.shape[1] * variance)


def race(group, name, load, uncapped=(), **settings):
    name = ", ".join([name, *(f"{key}={value}" for key, value in settings.items())])
    ours, *peers = (partial(fit_and_predict, who, settings) for who in CLASSIFIERS)
    return Workload(
        group, name, load, ours, dict(zip(["SVC", "intelex"], peers, strict=True)), uncapped
    )


def synthetic(n_rows, n_features, **settings):
    return data.cut(*make_classification(n_rows * 5 // 4, n_features, random_state=0, **settings))


small = partial(race, "small pairs")
large = partial(race, "large pairs")
hard = partial(race, "ill-conditioned", kernel="linear")
other = partial(race, "other settings")

WORKLOADS = [
    small("COIL-100, 32 objects", lambda: data.coil100(32), kernel="linear"),
    small("COIL-100", data.coil100, kernel="linear"),
    small("COIL-100", data.coil100, C=10),
    small("digits", lambda: data.bundled(load_digits), C=10),
    small("iris", lambda: data.bundled(load_iris)),
    large("pendigits", lambda: data.scaled("pendigits"), C=10),
    large("usps", lambda: data.pixels("usps"), kernel="poly", coef0=1, C=10),
    large("letter", lambda: data.scaled("letter"), C=10),
    large("magic", lambda: data.scaled("magic"), C=10),
    large("a9a, dense", lambda: data.dense("a9a")),
    large("mnist, first 20,000", lambda: data.pixels("mnist", 20_000), C=10),
    large("mnist, whole", lambda: data.pixels("mnist"), uncapped=("intelex",), C=10),
    large("w8a, CSR", lambda: data.table("w8a"), C=10),
    large("news20 tf-idf, CSR", lambda: data.tfidf("news20"), kernel="linear"),
    hard("a9a, dense", lambda: data.dense("a9a")),
    hard("breast cancer, raw", lambda: data.bundled(load_breast_cancer)),
    hard("magic, raw", lambda: data.table("magic")),
    other("svmguide1", lambda: data.scaled("svmguide1"), C=2, gamma=2),
    other("magic", lambda: data.scaled("magic"), C=100, gamma=0.5),
    other("magic", lambda: data.scaled("magic"), C=10_000),
    other("letter", lambda: data.scaled("letter"), C=0.1),
    other("usps, float32", lambda: data.mapped(data.pixels("usps"), np.float32), C=10),
    other("usps, Fortran", lambda: data.mapped(data.pixels("usps"), np.asfortranarray), C=1),
    other("w8a, CSR", lambda: data.table("w8a"), kernel="linear"),
    other("news20 tf-idf, CSR", lambda: data.tfidf("news20"), C=10),
    other("uneven 20,000 x 20", lambda: synthetic(20_000, 20, weights=[0.98])),
    other("noisy 8,000 x 500", lambda: synthetic(8000, 500, n_informative=50)),
    other("wide 1,000 x 10,000", lambda: synthetic(1000, 10_000), kernel="linear"),
]
