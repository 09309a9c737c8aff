"""The data sets, each as float64 (X, y, X_test, y_test). Tables are in `$SKLEARN_OSH_DATA/sets`."""

import os
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import StandardScaler

from sklearn_osh import BlockAverage
from sklearn_osh.datasets import fetch_coil100, split_views


def cut(X, y):
    """Shuffle, and keep a fifth for testing."""
    order = np.random.RandomState(0).permutation(len(y))
    train, test = np.split(order, [len(y) * 4 // 5])
    return X[train], y[train], X[test], y[test]


def bundled(loader):
    return cut(*loader(return_X_y=True))


def table(name):
    if "SKLEARN_OSH_DATA" not in os.environ:
        raise FileNotFoundError(f"Set SKLEARN_OSH_DATA to a folder that holds sets/{name}.npz.")
    stored = np.load(Path(os.environ["SKLEARN_OSH_DATA"], "sets", f"{name}.npz"))

    def part(suffix):
        if "X" in stored:
            return np.ascontiguousarray(stored[f"X{suffix}"], dtype=float), stored[f"y{suffix}"]
        *arrays, shape = (stored[key + suffix] for key in ("data", "indices", "indptr", "shape"))
        return sparse.csr_matrix(tuple(arrays), shape=shape, dtype=float), stored[f"y{suffix}"]

    return (*part(""), *part("_test")) if "y_test" in stored else cut(*part(""))


def mapped(split, function):
    X, y, X_test, y_test = split
    return function(X), y, function(X_test), y_test


def scaled(name):
    split = table(name)
    return mapped(split, StandardScaler().fit(split[0]).transform)


def dense(name):
    return mapped(table(name), lambda X: X.toarray())


def tfidf(name):
    split = table(name)
    return mapped(split, TfidfTransformer().fit(split[0]).transform)


def pixels(name, n_rows=None):
    X, y, X_test, y_test = table(name)
    return X[:n_rows] / X.max(), y[:n_rows], X_test / X.max(), y_test


def coil100(n_objects=100):
    """Images of 32 x 32, every 10 degrees for training and the views between for testing."""
    coil = fetch_coil100()
    kept = coil.target <= n_objects
    X, y = BlockAverage(4).fit_transform(coil.data[kept]) / np.float64(255), coil.target[kept]
    train, test = split_views(coil.angles[kept])
    return X[train], y[train], X[test], y[test]
