"""Ways to examine a fitted recogniser. The displays need matplotlib, the extra `plots`."""

from ._bracket import BracketDisplay
from ._components import ComponentsDisplay
from ._hyperplane import HyperplaneDisplay
from ._robustness import robustness_curve
from ._robustness_display import RobustnessDisplay
from ._support_views import SupportViewsDisplay

__all__ = [
    "BracketDisplay",
    "ComponentsDisplay",
    "HyperplaneDisplay",
    "RobustnessDisplay",
    "SupportViewsDisplay",
    "robustness_curve",
]

# Stored displays name their classes by this public home.
for _name in __all__:
    globals()[_name].__module__ = __name__
