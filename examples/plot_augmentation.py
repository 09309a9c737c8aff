"""
How do I make a model tolerate shifts and occlusions?
=====================================================

A model that has seen only clean, centred images fails quickly on others. ``AugmentedClassifier``
also trains it on corrupted copies, and ``RobustnessDisplay`` shows what that gains.
"""

# %%
# Train with and without copies
# -----------------------------
# The digits are 8 x 8 pixels. Each gets four copies shifted by up to a pixel and a half, and four
# with a window of noise.

import matplotlib.pyplot as plt
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

from sklearn_osh import AugmentedClassifier, Occluder, OSHClassifier, ShiftCorrupter
from sklearn_osh.inspection import RobustnessDisplay

digits = load_digits()
X_train, X_test, y_train, y_test = train_test_split(digits.images, digits.target, random_state=0)

models = {
    "plain": OSHClassifier(C=10),
    "augmented": AugmentedClassifier(
        OSHClassifier(C=10),
        [("shift", ShiftCorrupter((-1.5, 1.5))), ("window", Occluder((2, 4)))],
        n_copies=4,
        random_state=0,
    ),
}
for name, model in models.items():
    model.fit(X_train, y_train)
    print(f"{name}: {model.score(X_test, y_test):.1%} right on clean digits")

# %%
# Corrupt the test images
# -----------------------
# Each model is scored at every level, and is not trained again. The gain fades past the levels that
# the copies covered, so choose their ranges from the faults that you expect.

trials = {
    "Shift to the right, in pixels": (ShiftCorrupter(), "dx", [0, 0.5, 1, 1.5, 2, 2.5, 3]),
    "Side of the window, in pixels": (Occluder(random_state=1), "size", range(7)),
}
figure, axes = plt.subplots(ncols=2, figsize=(9, 3.8), sharey=True, layout="constrained")
for ax, (label, (corrupter, parameter, levels)) in zip(axes, trials.items(), strict=True):
    for name, model in models.items():
        RobustnessDisplay.from_estimator(
            model,
            X_test,
            y_test,
            corrupter=corrupter,
            param_name=parameter,
            param_range=levels,
            ax=ax,
            name=name,
        )
    ax.set_xlabel(label)
plt.show()
