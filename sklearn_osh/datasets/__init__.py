"""The COIL image libraries, and the papers' split of their views."""

from ._coil import fetch_coil20, fetch_coil100
from ._views import split_views

__all__ = ["fetch_coil20", "fetch_coil100", "split_views"]
