"""The COIL image libraries, the papers' split of their views, and folders of pictures."""

from ._coil import fetch_coil20, fetch_coil100
from ._folder import load_image_folder
from ._views import split_views

__all__ = ["fetch_coil20", "fetch_coil100", "load_image_folder", "split_views"]
