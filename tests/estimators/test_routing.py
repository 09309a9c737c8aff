"""With metadata routing, a wrapper follows the requests of what it wraps."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import config_context
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.metrics import accuracy_score, make_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_osh import AugmentedClassifier, OSHClassifier, OSHClassifierCV, TournamentMulticlass
from tests.problems import blobs

X, y = blobs([60, 60], spread=0.4)
WEIGHTS = np.random.default_rng(0).exponential(size=len(y)) ** 2
GRID = {"C": [0.1, 1, 10]}


@pytest.fixture(autouse=True)
def routing():
    with config_context(enable_metadata_routing=True):
        yield


def validated(model, **params):
    scoring = make_scorer(accuracy_score).set_score_request(sample_weight=False)
    results = cross_validate(
        model, X, y, cv=2, scoring=scoring, params=params, return_estimator=True
    )
    return results["estimator"][0]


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
    inner = asking(True, True)
    wrapped, bare = (validated(model, sample_weight=WEIGHTS) for model in (wrapper(inner), inner))
    assert_allclose(wrapped.decision_function(X), bare.decision_function(X))
    assert wrapped.get_metadata_routing().consumes("score", ["sample_weight"])


@pytest.mark.parametrize("requests", [(True, True), (True, False), (False, True)])
def test_a_search_routes_weights_and_groups_as_grid_search_does(requests):
    params = {"sample_weight": WEIGHTS, "groups": np.arange(len(y)) % 6}
    ours, theirs = (
        validated(search(asking(*requests), GRID, cv=GroupKFold(3)), **params)
        for search in (OSHClassifierCV, GridSearchCV)
    )
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    assert_allclose(ours.decision_function(X), theirs.decision_function(X))


@pytest.mark.parametrize(
    "estimator", [OSHClassifier, AugmentedClassifier, TournamentMulticlass, OSHClassifierCV]
)
def test_weights_arrive_unasked_as_they_do_for_svc(estimator):
    expected = estimator().fit(X, y, sample_weight=WEIGHTS)
    pipeline = make_pipeline(estimator()).fit(X, y, sample_weight=WEIGHTS)
    assert_allclose(pipeline.decision_function(X), expected.decision_function(X))
    assert pipeline.score(X, y, sample_weight=WEIGHTS) == expected.score(X, y, WEIGHTS)
    strictly = config_context(enable_metadata_auto_requests=False)
    with strictly, pytest.raises(UnsetMetadataPassedError):
        make_pipeline(estimator()).fit(X, y, sample_weight=WEIGHTS)


@pytest.mark.parametrize(
    "build",
    [
        lambda: AugmentedClassifier(make_pipeline(StandardScaler(), asking("other", True))),
        lambda: TournamentMulticlass(make_pipeline(StandardScaler(), asking("other", True))),
        lambda: TournamentMulticlass(asking("other", True)),
        lambda: OSHClassifierCV(asking("other", True), GRID),
        lambda: OSHClassifierCV(asking(True, "other"), GRID),
        lambda: OSHClassifierCV(
            scoring=make_scorer(accuracy_score).set_score_request(sample_weight="other")
        ),
    ],
)
def test_an_alias_inside_a_wrapper_is_refused_once_there_are_weights(build):
    model = build().fit(X, y)
    with pytest.raises(ValueError, match=r"(?s)as 'other'.*outer estimator alone"):
        model.fit(X, y, sample_weight=WEIGHTS)


@pytest.mark.parametrize("wrapper", [AugmentedClassifier, TournamentMulticlass, OSHClassifierCV])
def test_an_alias_on_a_wrapper_brings_the_weights(wrapper):
    pipeline = make_pipeline(wrapper().set_fit_request(sample_weight="other"))
    expected = wrapper().fit(X, y, sample_weight=WEIGHTS).decision_function(X)
    assert_allclose(pipeline.fit(X, y, other=WEIGHTS).decision_function(X), expected)


@pytest.mark.parametrize("wrapper", [AugmentedClassifier, TournamentMulticlass])
@pytest.mark.parametrize(
    "build", [KNeighborsClassifier, lambda: make_pipeline(asking(False, False))]
)
def test_weights_for_the_scorer_pass_by_a_wrapper_that_has_no_use_for_them(wrapper, build):
    wrapped, bare = (
        cross_validate(model, X, y, scoring="accuracy", params={"sample_weight": WEIGHTS})
        for model in (wrapper(build()), build())
    )
    assert_allclose(wrapped["test_score"], bare["test_score"])
