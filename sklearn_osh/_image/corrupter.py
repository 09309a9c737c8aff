"""What the corrupters share: when they act, and a random stream for each image."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import OneToOneFeatureMixin
from sklearn.utils import assert_all_finite, check_random_state

from .._validation import check_option
from ._seeds import hash_images, seeds_from
from .base import ImageTransformer, for_each_tile, map_tiles
from .shape import Shape

# Takes images, a seed for each, and the array to fill.
type Corruption = Callable[[NDArray, NDArray, NDArray], None]


class Corrupter(OneToOneFeatureMixin, ImageTransformer):
    """`fit` fixes the shape, the seed and any range of values; other settings are read when used.

    So a fitted pipeline can be scored at another level of corruption without training it again.
    """

    when: str
    random_state: Any

    @abstractmethod
    def _corruption(self) -> Corruption:
        """Check the settings, and return the function that applies them."""

    def _is_random(self) -> bool:
        return True

    def _fit(self, images: NDArray) -> Shape:
        self._acts(fitting=True)
        self._corruption()
        self.seed_ = int(check_random_state(self.random_state).randint(2**63, dtype=np.uint64))
        return self.image_shape_

    def _transform(self, images: NDArray, out: NDArray, fitting: bool) -> None:
        if not self._acts(fitting):
            for_each_tile(images, lambda tile: np.copyto(out[tile], images[tile]))
            return
        corrupt = self._corruption()
        if self._is_random():
            seeds = self._check_and_seed(images)
            map_tiles(images, lambda tile: corrupt(images[tile], seeds[tile], out[tile]))
        else:
            unused = np.zeros(len(images), np.uint64)
            for_each_tile(images, lambda tile: corrupt(images[tile], unused[tile], out[tile]))

    def _check_and_seed(self, images: NDArray) -> NDArray:
        """Return a seed for each image. Hashing reads every value, so it finds NaN as well."""
        hashes = np.empty(len(images), np.uint64)
        finite = map_tiles(images, lambda tile: hash_images(images[tile], self.seed_, hashes[tile]))
        if not all(finite):
            assert_all_finite(images, input_name="X")
        return seeds_from(hashes)

    def _acts(self, fitting: bool) -> bool:
        check_option("when", self.when, ("always", "fit", "predict"))
        return self.when in ("always", "fit" if fitting else "predict")
