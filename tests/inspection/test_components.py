import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA, FastICA
from sklearn.pipeline import make_pipeline

from sklearn_osh import BlockAverage, ICAFeatures, OSHClassifier
from sklearn_osh.inspection import ComponentsDisplay

pytestmark = pytest.mark.usefixtures("pyplot")

X = np.random.default_rng(0).laplace(size=(300, 24))
y = np.arange(300) % 2


def test_filters_give_the_features_and_patterns_give_back_the_images():
    ica = FastICA(3, tol=0.1, random_state=0).fit(X)
    filters, patterns = (
        ComponentsDisplay.from_estimator(ica, kind=kind, image_shape=(4, 6)).components
        for kind in ("filters", "patterns")
    )
    images = (X - ica.mean_).reshape(-1, 4, 6)
    assert_allclose(np.tensordot(images, filters, ((1, 2), (1, 2))), ica.transform(X))
    assert_allclose(patterns.reshape(3, -1) + ica.mean_, ica.inverse_transform(np.eye(3)))


def test_a_pipeline_gives_the_step_and_the_shape():
    blocks = BlockAverage((2, 1), image_shape=(4, 6))
    model = make_pipeline(blocks, PCA(7), OSHClassifier()).fit(X, y)
    ax = ComponentsDisplay.from_estimator(model, n_components=6).ax_
    expected = [row.reshape(2, 6) / abs(row).max() for row in model[1].components_[:6]]
    assert_allclose([image.get_array() for image in ax.images], expected)
    assert ax.texts[5].get_text() == f"5: {model[1].explained_variance_ratio_[5]:.1%}"
    assert ax.get_title().startswith("6 of 7 filters")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kind": "patterns"}, "No step of PCA has mixing_"),
        ({"kind": "sources"}, "kind must be"),
        ({"n_components": 0}, "n_components must be"),
        ({"image_shape": (5, 5)}, "image_shape"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(ValueError, match=message):
        ComponentsDisplay.from_estimator(PCA(2).fit(X), **settings)


@pytest.mark.parametrize("shape", [(2, 8), (4, 2, 3)])
def test_filters_have_the_shape_of_the_stack_that_was_fitted(shape):
    ica = ICAFeatures(3, random_state=0).fit(X[:, : np.prod(shape)].reshape(-1, *shape))
    assert_allclose(
        ComponentsDisplay.from_estimator(ica).components, ica.components_.reshape(3, *shape)
    )
