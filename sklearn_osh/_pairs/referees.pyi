import numpy as np
from numpy.typing import NDArray

from .._kernels.points import Points
from .._kernels.tiler import Tiler
from .._nogil import Pulse

class Referee:
    pulse: Pulse

class LinearReferee(Referee):
    def __init__(
        self,
        points: Points,
        normals: NDArray[np.float64],
        intercepts: NDArray[np.float64],
        n_classes: int,
    ) -> None: ...

class KernelReferee(Referee):
    def __init__(
        self,
        tiler: Tiler,
        coef: NDArray[np.float64],
        starts: NDArray[np.int32],
        intercepts: NDArray[np.float64],
        masses: NDArray[np.float64] | None = None,
    ) -> None: ...
