import numpy as np
from numpy.typing import NDArray

from .._kernels.points import Points

def add_normals(
    points: Points,
    coef: NDArray[np.float64],
    starts: NDArray[np.int32],
    firsts: NDArray[np.intp],
    seconds: NDArray[np.intp],
    normals: NDArray[np.float64],
) -> None: ...
