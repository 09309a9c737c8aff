"""Optional dependencies, which are imported only when they are needed."""

import importlib
from typing import Any

# For each package: the extra that installs it, and what needs it.
EXTRAS = {
    "PIL": ("data", "Reading pictures needs Pillow"),
    "pooch": ("data", "Downloading needs pooch"),
    "matplotlib": ("plots", "Plotting needs matplotlib"),
}


def import_extra(module: str) -> Any:
    """Import a module of an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        extra, need = EXTRAS[module.partition(".")[0]]
        raise ImportError(
            f"{need}, which could not be imported. "
            f"Install it with: pip install 'sklearn-osh[{extra}]'"
        ) from error
