"""Inside scikit-learn's meta-estimators, OSHClassifier does what SVC does."""

import matplotlib
import pytest
from numpy.testing import assert_allclose
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier, StackingClassifier
from sklearn.feature_selection import RFE
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from sklearn_osh import OSHClassifier
from tests.problems import blobs

WRAPPERS = {
    "bagging": lambda model: BaggingClassifier(model, n_estimators=3, random_state=0),
    "one-vs-rest": OneVsRestClassifier,
    "one-vs-one": OneVsOneClassifier,
    "calibration": lambda model: CalibratedClassifierCV(model, ensemble=False),
    "elimination": lambda model: RFE(model, n_features_to_select=2),
    "stacking": lambda model: StackingClassifier([("svm", model)]),
    "search": lambda model: GridSearchCV(
        make_pipeline(StandardScaler(), model),
        {f"{type(model).__name__.lower()}__C": [0.01, 1]},
    ),
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_wrapped_scores_equal_svcs(wrapper):
    X, y = blobs([40, 40, 40])
    ours, theirs = (
        WRAPPERS[wrapper](cls(kernel="linear", tol=1e-9, break_ties=True)).fit(X, y)
        for cls in (OSHClassifier, SVC)
    )
    method = "decision_function" if hasattr(ours, "decision_function") else "predict_proba"
    assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), atol=2e-3)


def test_cross_validation_cuts_a_precomputed_kernel_both_ways():
    X, y = blobs([40, 40, 40])
    scores = cross_val_score(OSHClassifier(kernel="precomputed"), rbf_kernel(X), y)
    assert_allclose(scores, cross_val_score(OSHClassifier(gamma=0.25), X, y))


def test_the_decision_boundary_is_svcs():
    matplotlib.use("agg")
    X, y = blobs([40, 40], n_features=2)
    ours, theirs = (
        DecisionBoundaryDisplay.from_estimator(cls(tol=1e-9).fit(X, y), X).response
        for cls in (OSHClassifier, SVC)
    )
    assert_allclose(ours, theirs, atol=1e-4)
