import pytest


@pytest.fixture
def pyplot():
    """Matplotlib without a screen, and without the figures of other tests."""
    pytest.importorskip("matplotlib").use("agg")
    from matplotlib import pyplot

    yield pyplot
    pyplot.close("all")
