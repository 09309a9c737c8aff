import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from sklearn_osh import BlockAverage, OSHClassifier, TournamentMulticlass
from sklearn_osh.datasets import fetch_coil100, split_views
from tests.problems import blobs


class OnlyPredicts(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.model_ = GaussianNB().fit(X, y)
        return self

    def predict(self, X):
        return self.model_.predict(X)


def naive_brackets(models, classes, X):
    """Each sample's matches as (first, second, winner), from every pair's `predict`."""
    winners = dict(
        zip(itertools.combinations(classes, 2), (m.predict(X) for m in models), strict=True)
    )
    for sample in range(len(X)):
        players, matches = list(classes), []
        while len(players) > 1:
            meetings = list(zip(players[::2], players[1::2], strict=False))
            matches += [(*pair, winners[pair][sample]) for pair in meetings]
            players = [winners[pair][sample] for pair in meetings] + players[2 * len(meetings) :]
        yield matches


@pytest.mark.parametrize("n_classes", [2, 3, 7, 8])
@pytest.mark.parametrize(
    "estimator",
    [
        OSHClassifier(kernel="linear"),
        OSHClassifier(gamma=0.3),
        make_pipeline(StandardScaler(), LogisticRegression()),
        GaussianNB(),
        OnlyPredicts(),
    ],
    ids=repr,
)
def test_brackets_equal_a_naive_knockout_of_separately_fitted_pairs(n_classes, estimator):
    X, y = blobs([15] * n_classes, n_features=2)
    y = np.array(list("abcdefgh"))[y]
    classes, probes = sorted(set(y)), blobs([150], n_features=2, seed=1)[0] * 2
    subsets = [np.isin(y, pair) for pair in itertools.combinations(classes, 2)]
    expected = list(
        naive_brackets([clone(estimator).fit(X[s], y[s]) for s in subsets], classes, probes)
    )
    tournament = TournamentMulticlass(estimator).fit(X, y)
    bracket = tournament.matches(probes)
    assert_array_equal(np.stack([bracket.first, bracket.second, bracket.winner], axis=2), expected)
    assert_array_equal(bracket.score > 0, bracket.winner == bracket.second)
    assert_array_equal(tournament.predict(probes), bracket.winner[:, -1])
    assert list(naive_brackets(tournament.estimators_, classes, probes)) == expected


@pytest.mark.parametrize("estimator", [OSHClassifier(gamma=0.3), SVC(gamma=0.3)], ids=repr)
def test_scores_are_values_against_the_champion(estimator):
    X, y = blobs([20] * 5, n_features=2)
    tournament = TournamentMulticlass(estimator).fit(X, y)
    advantage = np.zeros((len(X), 5, 5))
    for (a, b), model in zip(
        itertools.combinations(range(5), 2), tournament.estimators_, strict=True
    ):
        advantage[:, b, a] = model.decision_function(X)
    advantage -= advantage.transpose(0, 2, 1)
    scores, champions = tournament.decision_function(X), tournament.predict(X)
    assert_array_equal(scores.argmax(axis=1), champions)
    for row, champion, table in zip(scores, champions, advantage, strict=True):
        expected = np.minimum(table[:, champion], 0)
        expected[champion] = table[champion][table[champion] > 0].min()
        assert_allclose(row, expected, atol=1e-12)


def test_a_champion_by_draws_alone_has_the_top_score():
    tournament = TournamentMulticlass().fit(np.zeros((6, 2)), [0, 0, 1, 1, 2, 2])
    assert tournament.decision_function([[0, 0]]).argmax() == tournament.predict([[0, 0]])[0] == 0


def test_there_is_no_decision_function_without_scores():
    assert not hasattr(TournamentMulticlass(OnlyPredicts()), "decision_function")


def test_each_sample_plays_one_match_fewer_than_there_are_classes():
    batches = []

    class Counting(OnlyPredicts):
        def predict(self, X):
            batches.append(len(X))
            return super().predict(X)

    X, y = blobs([20] * 9)
    TournamentMulticlass(Counting()).fit(X, y).predict(X)
    assert sum(batches) == 8 * len(X)
    assert len(batches) <= 36


@pytest.mark.parametrize("cls", [OSHClassifier, SVC])
def test_precomputed_sparse_and_parallel_fits_agree_with_the_plain_one(cls):
    X, y = blobs([20] * 4)
    weights, model = np.linspace(0.5, 2, 80), cls(gamma=0.25, tol=1e-9)
    expected = TournamentMulticlass(model).fit(X, y, weights).decision_function(X)
    for tournament, data in [
        (TournamentMulticlass(cls(kernel="precomputed", tol=1e-9)), rbf_kernel(X)),
        (TournamentMulticlass(model), sparse.coo_matrix(X)),
        (TournamentMulticlass(make_pipeline(model), n_jobs=2), X),
    ]:
        assert_allclose(
            tournament.fit(data, y, weights).decision_function(data), expected, atol=1e-5
        )


@pytest.mark.parametrize("estimator", [OSHClassifier(), SVC()], ids=repr)
def test_a_class_without_weight_never_wins(estimator):
    X, y = blobs([20] * 5, spread=4)
    tournament = TournamentMulticlass(estimator).fit(X, y, np.isin(y, [2, 4]))
    assert set(tournament.predict(X)) == {2, 4}


def test_a_pipeline_may_take_text():
    texts, y = ["red apple", "red cherry", "blue sky", "blue sea", "green leaf"], [0, 0, 1, 1, 2]
    tournament = TournamentMulticlass(make_pipeline(CountVectorizer(), OSHClassifier(C=100)))
    assert tournament.fit(texts, y).predict(texts).tolist() == y


def test_the_default_estimator_can_be_searched():
    X, y = blobs([20] * 3)
    search = GridSearchCV(TournamentMulticlass(), {"estimator__C": [0.5]}).fit(X, y)
    assert search.best_estimator_.estimators_[-1].get_params()["C"] == 0.5


@parametrize_with_checks([TournamentMulticlass(make_pipeline(OSHClassifier()))])
def test_the_general_path_passes_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("solver", ["smo", "lcp"])
def test_coil100_is_recognised_from_every_other_view(real_data, solver):
    coil = fetch_coil100()
    train, test = split_views(coil.angles)
    classifier = OSHClassifier(kernel="linear", C=np.inf, solver=solver)
    model = make_pipeline(BlockAverage(4), TournamentMulticlass(classifier))
    model.fit(coil.images[train], coil.target[train])
    assert np.count_nonzero(model.predict(coil.images[test]) != coil.target[test]) <= 3


def test_lists_of_tokens_may_differ_in_length():
    documents = [["a"], ["a", "x"], ["b", "y", "z"], ["b"], ["c", "x"], ["c"]]
    model = TournamentMulticlass(make_pipeline(CountVectorizer(analyzer=list), OSHClassifier()))
    assert model.fit(documents, list("aabbcc")).predict([["b", "y", "z"]]) == ["b"]


def test_a_regressor_is_refused():
    with pytest.raises(ValueError, match="must be a classifier"):
        TournamentMulticlass(LinearRegression()).fit(*blobs([5, 5]))


def test_an_arrays_width_is_checked_even_if_the_models_do_not_count_it():
    X, y = blobs([5, 5])
    model = TournamentMulticlass(make_pipeline("passthrough", OSHClassifier())).fit(X, y)
    with pytest.raises(ValueError, match="TournamentMulticlass is expecting 4 features"):
        model.predict(X[:, :3])
