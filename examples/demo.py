"""Recognise scikit-learn's digits beside SVC, and COIL-100 too if it is on this machine."""

import time

import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

from sklearn_osh import BlockAverage, OSHClassifier, TournamentMulticlass
from sklearn_osh.datasets import fetch_coil100, split_views


def timed(call):
    """Return a call's result, and the least milliseconds that it took in three runs."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        result = call()
        times.append(1000 * (time.perf_counter() - start))
    return result, min(times)


def compare(title, X_train, X_test, y_train, y_test):
    print(f"\n{title}: {len(y_train):,} images to learn from, {len(y_test):,} to recognise")
    models = {
        "sklearn-osh": TournamentMulticlass(OSHClassifier(kernel="linear", C=np.inf)),
        "SVC": SVC(kernel="linear", C=1e6),  # it has no hard margin, but no alpha reaches this C
    }
    for name, model in models.items():
        _, fit_time = timed(lambda model=model: model.fit(X_train, y_train))
        labels, predict_time = timed(lambda model=model: model.predict(X_test))
        print(
            f"  {name:<12} {np.mean(labels == y_test):7.2%} right"
            f"   fit {fit_time:7.1f} ms   predict {predict_time:7.1f} ms"
        )


compare("Digits", *train_test_split(*load_digits(return_X_y=True), random_state=0))
try:
    coil = fetch_coil100(download_if_missing=False)
except OSError:
    print("\nFor COIL-100 too, set SKLEARN_OSH_DATA to a folder that holds coil-100/.")
else:
    X, (train, test) = BlockAverage(4).fit_transform(coil.data), split_views(coil.angles)
    compare("COIL-100", X[train], X[test], coil.target[train], coil.target[test])
