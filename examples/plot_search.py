"""
Which C and gamma should I use?
===============================

``OSHClassifierCV`` tries a grid around the scale of the data, and keeps the best model.
"""

# %%
# Search
# ------

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

from sklearn_osh import OSHClassifierCV

X_train, X_test, y_train, y_test = train_test_split(*load_digits(return_X_y=True), random_state=0)
search = OSHClassifierCV().fit(X_train, y_train)
print("C = {C:g}, gamma = {gamma:.2g}".format(**search.best_params_))
print(f"Right on {search.score(X_test, y_test):.1%} of new images")

# %%
# Was the grid wide enough?
# -------------------------
# If the scores still rise towards an edge, pass a ``param_grid`` that goes past it. Here they level
# off as C grows: once no training row is a margin error, a larger C gives the same model.

results = search.cv_results_
_, ax = plt.subplots(layout="constrained")
for gamma in np.unique(results["param_gamma"]):
    line = results["param_gamma"] == gamma
    errors = 100 * (1 - results["mean_test_score"][line])
    ax.loglog(results["param_C"][line], errors, "o-", label=f"{gamma:.2g}")
ax.set(xlabel="C", ylabel="Cross-validated error (%)")
ax.legend(title="gamma")
plt.show()

# %%
# Is the model optimal?
# ---------------------
# Each of the 45 pairs of digits comes with its certificate.

model = search.best_estimator_
print(f"Largest KKT violation: {model.kkt_violation_.max():.1e}, for tol = {model.tol:g}")
print(f"Largest duality gap:   {model.duality_gap_.max():.1e}")
