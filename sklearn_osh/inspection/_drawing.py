"""Axes to draw on, and images laid out on them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._extras import import_extra

# The space beside a tile and above it, where its caption goes, as shares of the tile.
GAP, CAPTION = 0.08, 0.3
# Inches across a tile, and across all of them: larger ones are clearer but fit on fewer screens.
TILE_INCHES, SHEET_INCHES = 1.1, 9
# The narrowest sheet that shows the whole of its title.
TITLE_INCHES = 5.5


def axes(ax: Any, size: tuple[float, float], n_columns: int = 1, layout: str = "compressed") -> Any:
    """Return the caller's `ax`, or else the axes of a new figure of `size` inches."""
    if ax is not None:
        return ax
    pyplot = import_extra("matplotlib.pyplot")
    return pyplot.subplots(ncols=n_columns, figsize=size, layout=layout)[1]


def plain(label: Any) -> str:
    """Return a label as text that matplotlib will not read as mathematics."""
    return str(label).replace("$", r"\$")


def side_by_side(image: NDArray) -> NDArray:
    """Return an image as one plane, with its channels from left to right."""
    return image if image.ndim == 2 else np.hstack(list(np.moveaxis(image, -1, 0)))


def signed_colors(limit: float) -> dict[str, Any]:
    """Return the settings of `imshow` for white at zero, red above it and blue below."""
    return {"cmap": "RdBu_r", "vmin": -(limit or 1), "vmax": limit or 1}


def draw_tiles(ax: Any, rows: Sequence[Sequence[tuple[NDArray, str]]], **colors: Any) -> Any:
    """Draw rows of `(image, caption)`, with row `i` centred on `y = i`, and return the axes."""
    n_columns = max(map(len, rows))
    height, width = max(rows, key=len)[0][0].shape[:2]
    aspect = np.clip(height / width, 1 / 8, 4)  # a line of pixels is stretched to be seen
    inches = min(TILE_INCHES / min(aspect, 1) ** 0.5, SHEET_INCHES / n_columns)
    half = 0.5 / (1 + CAPTION / min(aspect, 1) ** 0.5)
    pitch = aspect * (1 - GAP) / (2 * half)
    ax = axes(ax, (max(n_columns * inches + 0.8, TITLE_INCHES), len(rows) * inches * pitch + 0.6))
    for y, row in enumerate(rows):
        for x, (image, caption) in enumerate(row):
            ax.imshow(image, extent=(x, x + 1 - GAP, y + half, y - half), **colors)
            middle = x + (1 - GAP) / 2
            ax.text(middle, y - half, caption, ha="center", va="bottom", size="small")
    ax.set(xlim=(0, n_columns - GAP), ylim=(len(rows) - 1 + half, half - 1), aspect=pitch)
    ax.set(xticks=[], yticks=[], frame_on=False)
    return ax
