"""Pillow and pooch, which are imported only when they are needed."""

import importlib
from typing import Any


def import_extra(module: str) -> Any:
    """Import a module of the `data` extra, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"Loading pictures needs Pillow and pooch, and {module} could not be imported. "
            "Install them with: pip install 'sklearn-osh[data]'"
        ) from error
