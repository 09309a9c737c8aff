"""Grid searches: OSHClassifierCV against GridSearchCV over each peer, with 1 and 2 jobs."""

from functools import partial

from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV

from sklearn_osh import OSHClassifierCV

from .. import data
from . import Workload
from .classifier import classifier, scale_gamma


def search(make, split, clock):
    X, y, X_test, y_test = split
    grid = {"C": [0.1, 1, 10, 100, 1000], "gamma": [scale_gamma(X) * g for g in (0.25, 1, 4)]}
    model = clock("fit", lambda: make(param_grid=grid).fit(X, y))
    return {"best score": model.best_score_, "accuracy": model.score(X_test, y_test)}


def grid_search(name, n_jobs):
    return partial(
        search, lambda param_grid: GridSearchCV(classifier(name), param_grid, n_jobs=n_jobs)
    )


PEERS = {f"{name}, n_jobs={n}": grid_search(name, n) for name in ("SVC", "intelex") for n in (1, 2)}
SETS = {
    "digits": lambda: data.bundled(load_digits),
    "svmguide1": lambda: data.scaled("svmguide1"),
    "usps": lambda: data.pixels("usps"),
}
WORKLOADS = [
    *(
        Workload("OSHClassifierCV", name, load, partial(search, OSHClassifierCV), PEERS)
        for name, load in SETS.items()
    ),
    Workload(
        "GridSearchCV",
        "2 jobs against 1, usps",
        SETS["usps"],
        grid_search("ours", 2),
        {"n_jobs=1": grid_search("ours", 1)},
    ),
]
