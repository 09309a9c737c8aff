"""
What has my recogniser learnt?
==============================

Three displays open up the recogniser of Pontil and Verri: which pixels tell two objects apart,
which training views matter, and how one image got its label.

This example needs COIL-100. ``fetch_coil100`` reads it from the folder that ``SKLEARN_OSH_DATA``
names, and otherwise downloads it.
"""

# %%
# Train on every 10 degrees
# -------------------------
# Objects 67, 84 and 98 are packets of gum that look much alike.

import matplotlib.pyplot as plt
import numpy as np
from sklearn.pipeline import make_pipeline

from sklearn_osh import BlockAverage, TournamentMulticlass
from sklearn_osh.datasets import fetch_coil100, split_views
from sklearn_osh.inspection import BracketDisplay, HyperplaneDisplay, SupportViewsDisplay

coil = fetch_coil100()
chosen = np.isin(coil.target, [1, 6, 8, 14, 28, 67, 84, 98])
X, y = coil.images[chosen], coil.target[chosen]
train, test = split_views(coil.angles[chosen], every=10)
X_train, y_train, X_test, y_test = X[train], y[train], X[test], y[test]

model = make_pipeline(BlockAverage(4), TournamentMulticlass()).fit(X_train, y_train)
print(f"Right on {model.score(X_test, y_test):.1%} of the views between")

# %%
# Which pixels decide?
# --------------------
# A bright pixel speaks for object 67 where w is blue, and for 84 where it is red. Each curve adds
# up w·x + b for one test view, and the side of zero on which it ends is the verdict.

packets = X_test[np.isin(y_test, [67, 84])][::9]
HyperplaneDisplay.from_estimator(model, packets, classes=(67, 84))

# %%
# Which training views matter?
# ----------------------------
# The hyperplane is a weighted sum of its support views. Training without the others would give the
# same one.

SupportViewsDisplay.from_estimator(model, X_train, y_train, classes=(67, 84))

# %%
# Why this label?
# ---------------
# One view of object 84 plays seven matches. A win by less than 1 lies inside the pair's margin.

BracketDisplay.from_estimator(model, X_test[y_test == 84])
plt.show()
