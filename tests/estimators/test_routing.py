"""With metadata routing, a wrapper follows the requests of what it wraps."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import config_context
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate

from sklearn_osh import AugmentedClassifier, OSHClassifier, OSHClassifierCV, TournamentMulticlass
from tests.problems import blobs

X, y = blobs([60, 60], spread=0.4)
WEIGHTS = np.random.default_rng(0).exponential(size=len(y)) ** 2
GRID = {"C": [0.1, 1, 10]}


@pytest.fixture(autouse=True)
def routing():
    with config_context(enable_metadata_routing=True):
        yield


def asking(fit, score):
    model = OSHClassifier().set_fit_request(sample_weight=fit)
    return model.set_score_request(sample_weight=score)


@pytest.mark.parametrize("wrapper", [AugmentedClassifier, TournamentMulticlass])
@pytest.mark.parametrize("wanted", [True, False])
def test_weights_reach_an_estimator_that_asks_and_no_other(wrapper, wanted):
    expected = OSHClassifier().fit(X, y, WEIGHTS if wanted else None).decision_function(X)
    model = wrapper(asking(wanted, False)).fit(X, y, WEIGHTS)
    assert_allclose(model.decision_function(X), expected)


@pytest.mark.parametrize("wrapper", [AugmentedClassifier, TournamentMulticlass])
def test_a_wrapper_asks_for_what_its_estimator_asks_for(wrapper):
    wrapped, bare = (
        cross_validate(model, X, y, params={"sample_weight": WEIGHTS})["test_score"]
        for model in (wrapper(asking(True, True)), asking(True, True))
    )
    assert_allclose(wrapped, bare)


@pytest.mark.parametrize("requests", [(True, True), (True, False), (False, True)])
def test_a_search_routes_weights_and_groups_as_grid_search_does(requests):
    params = {"sample_weight": WEIGHTS, "groups": np.arange(len(y)) % 6}
    ours, theirs = (
        cross_validate(
            search(asking(*requests), GRID, cv=GroupKFold(3)),
            *(X, y),
            cv=2,
            params=params,
            return_estimator=True,
        )["estimator"][0]
        for search in (OSHClassifierCV, GridSearchCV)
    )
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    assert_allclose(ours.decision_function(X), theirs.decision_function(X))
