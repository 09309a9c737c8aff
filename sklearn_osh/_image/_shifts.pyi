from numpy.typing import NDArray

MODES: dict[str, int]

def shift_images(
    images: NDArray,
    seeds: NDArray,
    out: NDArray,
    dx: tuple[float, float],
    dy: tuple[float, float],
    mode: int,
) -> None: ...
