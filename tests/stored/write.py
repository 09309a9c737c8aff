"""Store a small model of every kind for this release: `python -m tests.stored.write`.

Run it on the oldest supported NumPy and scikit-learn, whose files all later ones can read.
"""

import pickle
import zipfile
from pathlib import Path

import numpy as np
import skops.io
from scipy import sparse
from sklearn.datasets import load_digits

import sklearn_osh as osh

METHODS = ("predict", "decision_function", "transform")


def cases():
    """Yield a name, a fitted model and samples to ask it about."""
    digits = load_digits()
    rows = np.flatnonzero(digits.target < 3)[:18]
    images, y = digits.images[rows], np.array(["zero", "one", "two"])[digits.target[rows]]
    X = images.reshape(len(y), -1)
    always = {"when": "always", "random_state": 0}
    augmented = osh.AugmentedClassifier(None, [("shift", osh.ShiftCorrupter())], random_state=0)
    for name, model, samples in [
        ("classifier", osh.OSHClassifier(), X),
        ("classifier, sparse", osh.OSHClassifier(kernel="poly"), sparse.csr_matrix(X)),
        ("classifier, hard margin", osh.OSHClassifier(kernel="linear", C=np.inf), X),
        ("classifier, precomputed", osh.OSHClassifier(kernel="precomputed"), X @ X[:12].T),
        ("search", osh.OSHClassifierCV(param_grid={"C": [1, 10]}, cv=2), X),
        ("tournament", osh.TournamentMulticlass(), X),
        ("tournament, separate", osh.TournamentMulticlass(osh.AugmentedClassifier()), X),
        ("augmented", augmented, images),
        ("ica", osh.ICAFeatures(3, random_state=0), X),
        ("block average", osh.BlockAverage(3), images),
        ("noise", osh.NoiseCorrupter(**always), images),
        ("shift", osh.ShiftCorrupter(dx=(-2, 2), **always), images),
        ("occluder", osh.Occluder(3, n_rows=1, **always), images),
    ]:
        yield name, model.fit(samples[:12], y[:12]), samples[12:]


def main():
    folder = Path(__file__).parent / osh.__version__
    folder.mkdir()  # a release's files are never rewritten
    stored = {
        name: {
            "model": model,
            "samples": samples,
            "answers": {m: getattr(model, m)(samples) for m in METHODS if hasattr(model, m)},
        }
        for name, model, samples in cases()
    }
    (folder / "models.pickle").write_bytes(pickle.dumps(stored, protocol=4))
    skops.io.dump(stored, folder / "models.skops", compression=zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    main()
