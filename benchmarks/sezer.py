"""Tables 1 and 2 of Sezer, Ercil and Keskinoz on COIL-20: `python -m benchmarks.sezer`.

Figures are percent correct on the views between the training views. `docs/sezer.rst` gives the
protocol and discusses the results.
"""

from functools import partial

import numpy as np
from sklearn.decomposition import PCA
from sklearn.model_selection import ParameterGrid, PredefinedSplit
from sklearn.neighbors import NearestCentroid

from sklearn_osh import ICAFeatures, OSHClassifier
from sklearn_osh.datasets import fetch_coil20, split_views

N_COMPONENTS = 20
INTERVALS = (10, 30)
# It divides the 36 and the 12 training views of an object, so every fold is spread evenly.
N_FOLDS = 6

# ARPACK is exact, whereas PCA's default for this shape is a randomised approximation.
principal = partial(PCA, N_COMPONENTS, svd_solver="arpack", random_state=0)
FEATURES = {
    "PCA": principal(),
    "whitened PCA": principal(whiten=True),
    "ICA": ICAFeatures(N_COMPONENTS, random_state=0),
}

# For features whose mean squared length is 1.
COSTS = 4.0 ** np.arange(7)
GRIDS = {
    "linear": {"kernel": ["linear"]},
    "polynomial": {"kernel": ["poly"], "gamma": [1], "coef0": [1], "degree": [2, 3, 4, 5]},
    "rbf": {"kernel": ["rbf"], "gamma": 2.0 ** np.arange(-3, 4)},
}
CANDIDATES = {"nearest mean": [NearestCentroid()]} | {
    kernel: [OSHClassifier(**point) for point in ParameterGrid({"C": COSTS, **grid})]
    for kernel, grid in GRIDS.items()
}

PAPER = {
    ("PCA", "nearest mean"): (74.03, 75.17),
    ("ICA", "nearest mean"): (88.33, 88.00),
    ("PCA", "linear"): (99.4, 95.5),
    ("PCA", "polynomial"): (100, 97.2),
    ("PCA", "rbf"): (100, 97.4),
    ("ICA", "linear"): (99.9, 97.3),
    ("ICA", "polynomial"): (100, 97.5),
    ("ICA", "rbf"): (100, 97.5),
}


def count_correct(features, coil, train, test):
    """Return, for each kind of classifier, how many test views each candidate gets right."""
    X, y = features.fit_transform(coil.data[train] / 255), coil.target[train]
    length = np.sqrt(X.var(axis=0).sum())
    X, X_test = X / length, features.transform(coil.data[test] / 255) / length
    return {
        kind: np.array(
            [sum(model.fit(X, y).predict(X_test) == coil.target[test]) for model in models]
        )
        for kind, models in CANDIDATES.items()
    }


def accuracies(features, coil, every):
    """Return, for each kind, the test accuracy of the best candidate and of the validated one."""
    train, test = split_views(coil.angles, every)
    tested = count_correct(features, coil, train, test)
    folds = PredefinedSplit(coil.angles[train] // every % N_FOLDS).split()
    validated = [count_correct(features, coil, train[kept], train[held]) for kept, held in folds]
    results = {}
    for kind, counts in tested.items():
        chosen = np.argmax(sum(fold[kind] for fold in validated))
        results[kind] = 100 * counts[[counts.argmax(), chosen]] / len(test)
    return results


def print_table(title, kinds, results, columns):
    """Print a row for each kind of feature and classifier, with these of its accuracies."""
    print(f"\n{title}\n{'':28}" + "".join(f"{name:>20}" for name in ("paper", *columns)))
    for name, by_interval in results.items():
        for kind in kinds:
            ours = np.transpose([result[kind] for result in by_interval])[: len(columns)]
            cells = [
                " / ".join(f"{value:.2f}" for value in pair)
                for pair in (PAPER.get((name, kind), ()), *ours)
            ]
            print(f"{name:14}{kind:14}" + "".join(f"{cell:>20}" for cell in cells))


def print_shares(coil):
    print(f"\nPercent of the training views' sum of squares in {N_COMPONENTS} components")
    for every in INTERVALS:
        X = coil.data[split_views(coil.angles, every)[0]] / 255
        for name, rows in ("centred", X - X.mean(axis=0)), ("uncentred", X):
            energies = np.linalg.eigvalsh(rows @ rows.T)
            share = 100 * energies[-N_COMPONENTS:].sum() / energies.sum()
            print(f"{every} degrees    {name:14}{share:.1f}")


def main():
    coil = fetch_coil20()
    print("Percent correct, trained on every {} / {} degrees".format(*INTERVALS), flush=True)
    results = {
        name: [accuracies(features, coil, every) for every in INTERVALS]
        for name, features in FEATURES.items()
    }
    print_table("Table 1", ["nearest mean"], results, ["ours"])
    print_table("Table 2", GRIDS, results, ["best on test", "cross-validated"])
    print_shares(coil)


if __name__ == "__main__":
    main()
