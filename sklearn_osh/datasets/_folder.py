"""A user's own pictures, one subfolder for each class."""

import os
import unicodedata
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.utils import Bunch

from .._image.settings import check_pair
from .._validation import check_option
from ._pictures import picture_suffixes, read_pictures

# What archivers and file servers add to a folder without hiding it behind a dot.
CLUTTER = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"}


def load_image_folder(
    path: str | os.PathLike,
    size: int | tuple[int, int] | None = None,
    color: bool = False,
    *,
    verbose: bool = False,
) -> Bunch:
    """Load pictures from a folder that has one subfolder for each class.

    Any format that Pillow reads will do. Pictures are turned as their EXIF data says, brought to
    8 bits, and laid on black where they are transparent (black ink, on white). Folders within a
    class belong to it. Hidden files, and those whose extension is not a picture's, are passed over.

    Parameters
    ----------
    path : str or path-like
        The folder.
    size : int or (int, int), default=None
        The side, or the `(height, width)`, to which every picture is stretched. Without it they
        must all have one size.
    color : bool, default=False
        If True, return three channels, RGB. Otherwise take their luma.
    verbose : bool, default=False
        If True, show a progress bar.

    Returns
    -------
    pictures : Bunch
        Sorted by class and file name, with these attributes.

        images : uint8 ndarray of shape (n, height, width) or (n, height, width, 3)
            The pictures.
        data : uint8 ndarray of shape (n, n_features)
            The same pixels, one row a picture.
        target : ndarray of shape (n,)
            The class, as an index into `target_names`.
        target_names : ndarray of str
            The names of the subfolders.
        filenames : ndarray of str
            The path of each picture.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from PIL import Image
    >>> from sklearn_osh.datasets import load_image_folder
    >>> with TemporaryDirectory() as folder:
    ...     for part in "bolt", "nut":
    ...         Path(folder, part).mkdir()
    ...         Image.new("RGB", (640, 480)).save(Path(folder, part, "front.jpg"))
    ...     parts = load_image_folder(folder, size=(24, 32))
    >>> parts.images.shape, parts.target_names.tolist()
    ((2, 24, 32), ['bolt', 'nut'])
    """
    check_option("color", color, (False, True))
    if size is not None:
        size = check_pair("size", size, "(height, width)", integer=True, at_least=1)
    classes = _classes(Path(path).expanduser())
    files = [file for members in classes.values() for file in members]
    images = read_pictures(files, color=color, size=size, verbose=verbose)
    return Bunch(
        data=images.reshape(len(images), -1),
        images=images,
        target=np.repeat(np.arange(len(classes)), [len(members) for members in classes.values()]),
        target_names=np.array([_name(folder) for folder in classes]),
        filenames=np.array([str(file) for file in files]),
    )


def _classes(root: Path) -> dict[Path, list[Path]]:
    """Return the pictures of each subfolder that has any."""
    suffixes = picture_suffixes()
    entries = _visible(root)
    found = {entry: list(_pictures(entry, suffixes)) for entry in entries}
    classes = {entry: files for entry, files in found.items() if files and entry.is_dir()}
    if not classes:
        raise ValueError(
            f"{root} has no subfolder with pictures in it. Put the pictures of each class in a "
            f"subfolder named after it, such as {root / 'bolt' / 'front.jpg'}."
        )
    for problem, left_out in {
        "subfolders hold no pictures": [e for e in entries if e.is_dir() and not found[e]],
        "pictures are in no class's subfolder": [e for e in entries if found[e] == [e]],
    }.items():
        if left_out:
            names = ", ".join(entry.name for entry in left_out)
            warnings.warn(f"In {root}, these {problem} and are left out: {names}.", stacklevel=3)
    return classes


def _pictures(path: Path, suffixes: set[str]) -> Iterator[Path]:
    if path.is_symlink() and any(path.resolve() == outer.resolve() for outer in path.parents):
        return  # a loop
    if path.is_dir():
        for entry in _visible(path):
            yield from _pictures(entry, suffixes)
    elif path.suffix.lower() in suffixes:
        yield path


def _visible(folder: Path) -> list[Path]:
    entries = (e for e in folder.iterdir() if not e.name.startswith(".") and e.name not in CLUTTER)
    return sorted(entries, key=_name)


def _name(path: Path) -> str:
    """Return the name as it is typed; macOS stores accents apart from their letters."""
    return unicodedata.normalize("NFC", path.name)
