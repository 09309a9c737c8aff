"""Ways to examine a fitted recogniser."""

from ._robustness import robustness_curve

__all__ = ["robustness_curve"]
