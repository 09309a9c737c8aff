"""Optional dependencies, which are imported only when they are needed."""

import importlib
from typing import Any

# For each package: its name for pip, and what needs it.
EXTRAS = {
    "PIL": ("pillow", "Reading pictures needs Pillow"),
    "pooch": ("pooch", "Downloading needs pooch"),
    "matplotlib": ("matplotlib", "Plotting needs matplotlib"),
}


def import_extra(module: str) -> Any:
    """Import a module of an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package, need = EXTRAS[module.partition(".")[0]]
        raise ImportError(
            f"{need}, which could not be imported. Install it with: pip install {package}"
        ) from error
