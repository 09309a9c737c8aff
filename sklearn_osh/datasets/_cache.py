"""Decoded images kept on disk.

A cache file is an uncompressed `.npz` archive with no pickles: `images` holds uint8 pixels, and
`source` a string that identifies what they were decoded from. A release that changes what either
means must choose another file name, so that all releases can share one folder.
"""

import os
import tempfile
import warnings
import zipfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def read_cache(file: Path, source: str | None = None) -> NDArray[np.uint8] | None:
    """Return the images, or None if the file is missing, damaged or from another `source`."""
    try:
        with file.open("rb") as stream, np.lib.npyio.NpzFile(stream) as cache:
            return cache["images"] if source in (None, cache["source"].item()) else None
    except OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile:
        return None


def write_cache(file: Path, images: NDArray[np.uint8], source: str) -> None:
    """Store the images so that a reader finds all of them or none."""
    try:
        file.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
            draft = Path(scratch, file.name)
            np.savez(draft, images=images, source=source)
            os.replace(draft, file)
    except OSError as error:
        warnings.warn(
            f"The decoded images could not be kept in {file} ({error}), so they will be decoded "
            "again next time. Pass another data_home to keep them.",
            stacklevel=2,
        )
