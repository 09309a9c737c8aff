from numpy.typing import NDArray

def occlude(
    images: NDArray,
    seeds: NDArray,
    out: NDArray,
    size: tuple[int, int],
    n_rows: int,
    n_columns: int,
    fill: tuple[float, float],
) -> None: ...
