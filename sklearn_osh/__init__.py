"""Support vector classification and view-based object recognition for scikit-learn."""

from . import _built  # noqa: F401
from ._estimators.augmented import AugmentedClassifier
from ._estimators.classifier import OSHClassifier
from ._estimators.classifier_cv import OSHClassifierCV
from ._estimators.ica import ICAFeatures
from ._estimators.tournament import TournamentMulticlass
from ._image.block_average import BlockAverage
from ._image.noise_corrupter import NoiseCorrupter
from ._image.occluder import Occluder
from ._image.shift_corrupter import ShiftCorrupter

__version__ = "0.1.3"
__all__ = [
    "AugmentedClassifier",
    "BlockAverage",
    "ICAFeatures",
    "NoiseCorrupter",
    "OSHClassifier",
    "OSHClassifierCV",
    "Occluder",
    "ShiftCorrupter",
    "TournamentMulticlass",
]

# Stored models name these classes by their public home, so the inside is free to move.
for _name in __all__:
    globals()[_name].__module__ = __name__
