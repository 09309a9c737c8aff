import numpy as np
from numpy.typing import NDArray

from .points import Points

def row_moments(points: Points) -> NDArray[np.float64]: ...
def nonzeros(
    points: Points, counts: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.int32], NDArray[np.int64]]: ...
def row_products(points: Points, vector: NDArray[np.float64]) -> NDArray[np.float64]: ...
