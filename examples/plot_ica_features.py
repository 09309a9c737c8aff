"""
Will ICA features help my classifier?
=====================================

:class:`~sklearn_osh.ICAFeatures` does three things: it keeps the leading principal components,
scales them to equal variance (whitening), and rotates them to be as independent as it can. Here
the steps are added one at a time, on handwritten digits, to see which of them a classifier notices.
"""

# %%
# Cross-validate each combination
# -------------------------------
# The features are a step of the pipeline, so they are fitted on the training folds alone.

import matplotlib.pyplot as plt
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.model_selection import validation_curve
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier

from sklearn_osh import ICAFeatures, OSHClassifier

X, y = load_digits(return_X_y=True)
counts = [8, 12, 16, 24, 32, 40]
features = {
    "PCA": (PCA(), "s-"),
    "whitened PCA": (PCA(whiten=True), "o-"),
    "ICA": (ICAFeatures(random_state=0), "x--"),
}
classifiers = {
    "Nearest mean": NearestCentroid(),
    "SVM, rbf kernel": OSHClassifier(C=10),
    "Decision tree": DecisionTreeClassifier(random_state=0),
}

figure, axes = plt.subplots(1, 3, figsize=(10, 3.5), layout="constrained")
for ax, (title, classifier) in zip(axes, classifiers.items(), strict=True):
    for label, (extractor, style) in features.items():
        model = Pipeline([("features", extractor), ("classifier", classifier)])
        _, scores = validation_curve(
            model, X, y, param_name="features__n_components", param_range=counts, cv=3
        )
        ax.plot(counts, 100 * scores.mean(axis=1), style, label=label)
    ax.set(title=title, xlabel="components")
axes[0].set_ylabel("percent correct")
axes[0].legend()
plt.show()

# %%
# Read the curves
# ---------------
# The nearest mean and the SVM see only distances, which a rotation keeps, so the curves of ICA and
# whitened PCA coincide. Any difference from plain PCA is the whitening's: with many components it
# gains the nearest mean nearly two points, and costs the SVM about one.
#
# A tree splits on one feature at a time, so it ignores the scaling and does see the rotation. On
# these digits it does better on the principal axes.
#
# So cross-validate against plain PCA if accuracy is all you need. Choose ICA when each feature
# should mean something by itself, such as one source in a mixture: see :doc:`/ica`.
