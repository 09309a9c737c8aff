from numpy.typing import NDArray

def add_noise(
    images: NDArray, seeds: NDArray, out: NDArray, amplitude: float, gaussian: bool
) -> None: ...
