"""ICAFeatures against FastICA, alone and after PCA, each with its default tolerance.

Beside each time stand the contrast that was reached, of which more is better, and the share of the
variance that the components hold.
"""

from functools import partial

import numpy as np
from sklearn.datasets import load_digits, load_sample_images
from sklearn.decomposition import PCA, FastICA
from sklearn.feature_extraction.image import extract_patches_2d
from sklearn.pipeline import make_pipeline

from sklearn_osh import ICAFeatures
from sklearn_osh.datasets import fetch_coil20, split_views

from .. import data
from . import Workload

# The mean of log cosh over a Gaussian of unit variance.
GAUSSIAN_LOG_COSH = 0.374567


def pca_and_fastica(count, random_state):
    whiten = PCA(count, whiten=True, random_state=random_state)
    return make_pipeline(whiten, FastICA(whiten=False, random_state=random_state))


def fit(make_model, count, X, clock):
    model = make_model(count, random_state=0)
    clock("fit", lambda: model.fit(X))
    features = model.transform(X).astype(float)
    features /= features.std(axis=0)
    log_cosh = np.logaddexp(features, -features) - np.log(2)
    held = np.linalg.qr(features)[0].T @ (X - X.mean(axis=0))
    return {
        "contrast": np.sum((log_cosh.mean(axis=0) - GAUSSIAN_LOG_COSH) ** 2),
        "variance": np.sum(held**2) / len(X) / X.var(axis=0, dtype=float).sum(),
    }


def race(group, name, load, count):
    ours, alone, after_pca = (
        partial(fit, make_model, count) for make_model in (ICAFeatures, FastICA, pca_and_fastica)
    )
    peers = {"FastICA": alone, "PCA + FastICA": after_pca}
    return Workload(group, f"{name}, {count} components", load, ours, peers)


def coil20():
    """The views at every 10 degrees, at their full 128 x 128."""
    coil = fetch_coil20()
    return coil.data[split_views(coil.angles)[0]] / 255


def patches(n_patches, side):
    photograph = load_sample_images().images[0].mean(axis=2) / 255
    windows = extract_patches_2d(photograph, (side, side), max_patches=n_patches, random_state=0)
    return windows.reshape(n_patches, -1)


def mixture(n_samples, n_sources):
    rng = np.random.default_rng(0)
    return rng.laplace(size=(n_samples, n_sources)) @ rng.normal(size=(n_sources, n_sources))


target = partial(race, "ICAFeatures")
other = partial(race, "ICA, other shapes")

WORKLOADS = [
    target("COIL-20", coil20, 20),
    target("mnist", lambda: data.pixels("mnist")[0], 64),
    other("digits", lambda: load_digits().data, 20),
    other("usps", lambda: data.pixels("usps")[0], 40),
    other("COIL-100 at 32 x 32", lambda: data.coil100()[0], 100),
    other("COIL-20, float32", lambda: np.float32(coil20()), 60),
    other("patches 50,000 x 144", lambda: patches(50_000, 12), 50),
    other("sources 200,000 x 32", lambda: mixture(200_000, 32), 32),
]
