"""
How well are 100 objects recognised?
====================================

The experiment of Pontil and Verri: learn each object from a view every 10 degrees, and recognise
the views between.

This example needs COIL-100. ``fetch_coil100`` reads it from the folder that ``SKLEARN_OSH_DATA``
names, and otherwise downloads it.
"""

# %%
# The recogniser
# --------------
# Images are averaged to 32 x 32. Each pair of objects gets a hyperplane with a hard margin, and a
# view plays a knockout among them.

import time

import matplotlib.pyplot as plt
import numpy as np
from sklearn.pipeline import make_pipeline

from sklearn_osh import BlockAverage, OSHClassifier, TournamentMulticlass
from sklearn_osh.datasets import fetch_coil100, split_views

coil = fetch_coil100()


def recognise(objects, solver="auto"):
    """Return the test views of these objects, their predicted labels, and the times taken."""
    train, test = (v[np.isin(coil.target[v], objects)] for v in split_views(coil.angles, every=10))
    classifier = OSHClassifier(kernel="linear", C=np.inf, solver=solver)
    model = make_pipeline(BlockAverage(4), TournamentMulticlass(classifier))
    start = time.perf_counter()
    model.fit(coil.images[train], coil.target[train])
    fitted = time.perf_counter()
    labels = model.predict(coil.images[test])
    return test, labels, (fitted - start, time.perf_counter() - fitted)


# %%
# Random sets of 32 objects
# -------------------------
# This is the paper's Table 1, whose mean error is 0.03%.

rng, errors = np.random.default_rng(0), []
for number in range(1, 21):
    test, labels, times = recognise(rng.choice(100, 32, replace=False) + 1)
    wrong = labels != coil.target[test]
    errors.append(wrong.mean())
    print(f"set {number:2}: {wrong.sum()} of {len(test)} wrong, in {sum(times):.2f} s")
print(f"mean error: {np.mean(errors):.3%}")

# %%
# All 100 objects
# ---------------
# SMO and the paper's own method, complementary pivoting, make the same mistakes.

for solver in ("smo", "lcp"):
    test, labels, times = recognise(np.arange(1, 101), solver)
    wrong = labels != coil.target[test]
    print(f"{solver}: {wrong.sum()} of {len(test)} wrong;", end=" ")
    print("fit {:.2f} s, predict {:.2f} s".format(*times))

# %%
# The mistakes
# ------------

_, axes = plt.subplots(wrong.sum(), 2, squeeze=False, figsize=(5, 5), layout="constrained")
for (left, right), view, label in zip(axes, test[wrong], labels[wrong], strict=True):
    left.imshow(coil.images[view], cmap="gray")
    left.set_title(f"Object {coil.target[view]} at {coil.angles[view]}°")
    right.imshow(
        coil.images[(coil.target == label) & (coil.angles == coil.angles[view])][0], "gray"
    )
    right.set_title(f"was taken for {label}")
    left.set_axis_off()
    right.set_axis_off()
plt.show()
