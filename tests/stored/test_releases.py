"""Models that any release stored still open, and answer as they did then."""

import pickle
from pathlib import Path

import numpy as np
import pytest
import skops.io

import sklearn_osh

FILES = sorted(Path(__file__).parent.glob("*/models.*"))
TRUSTED = [
    *(f"sklearn_osh.{name}" for name in sklearn_osh.__all__),
    "numpy.ma.core.MaskedArray",
    "scipy.sparse._csr.csr_matrix",
]


def read(path):
    if path.suffix == ".pickle":
        return pickle.loads(path.read_bytes())
    return skops.io.load(path, trusted=TRUSTED)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.parent.name + path.suffix)
def test_stored_models_answer_as_they_did(path):
    for name, case in read(path).items():
        for method, expected in case["answers"].items():
            answer = getattr(case["model"], method)(case["samples"])
            if method == "predict":
                np.testing.assert_array_equal(answer, expected, err_msg=name)
            else:
                np.testing.assert_allclose(answer, expected, atol=1e-9, err_msg=name)


@pytest.mark.parametrize("suffix", ["pickle", "skops"])
def test_this_release_has_stored_every_estimator(suffix):
    stored = read(Path(__file__).parent / sklearn_osh.__version__ / f"models.{suffix}")
    assert {type(case["model"]).__name__ for case in stored.values()} == set(sklearn_osh.__all__)
