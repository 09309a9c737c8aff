"""The Columbia Object Image Libraries: objects on a turntable, seen every 5 degrees."""

import hashlib
import os
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import get_data_home
from sklearn.utils import Bunch

from .._validation import check_option
from ._cache import read_cache, write_cache
from ._download import download, is_intact
from ._pictures import read_picture, read_pictures

MIRRORS = (
    "https://www.cs.columbia.edu/CAVE/databases/SLAM_coil-20_coil-100/",
    "https://cave.cs.columbia.edu/old/databases/SLAM_coil-20_coil-100/",
)
ANGLES = range(0, 360, 5)
DESCRIPTION = """\
Columbia Object Image Library ({0.name})

{0.n_objects} objects against a black background, each turned through a full circle and
photographed every 5 degrees: 72 views an object, of 128 x 128 pixels.

S. A. Nene, S. K. Nayar and H. Murase, technical report {0.report}, Columbia University,
1996. Published for research use, with no formal licence.
"""


@dataclass(frozen=True)
class Library:
    """Where one library is published, and how its files are named."""

    name: str
    report: str
    n_objects: int
    view_numbers: range  # in the file names, one for each of ANGLES
    archive: str  # under a mirror; it unpacks to a folder named like itself
    sha256: str

    @property
    def folder(self) -> str:
        return Path(self.archive).stem

    def files(self, root: Any) -> list[Any]:
        """Return the pictures under a folder or an archive's root, by object and angle."""
        folder, objects = root / self.folder, range(1, self.n_objects + 1)
        return [folder / f"obj{i}__{view}.png" for i in objects for view in self.view_numbers]


COIL20 = Library(
    name="COIL-20",
    report="CUCS-005-96",
    n_objects=20,
    view_numbers=range(len(ANGLES)),
    archive="coil-20/coil-20-proc.zip",
    sha256="517c5594820eb40066ba0ff6842e7f09392bf7fde849bf9cb9c28445b0f29e88",
)
COIL100 = Library(
    name="COIL-100",
    report="CUCS-006-96",
    n_objects=100,
    view_numbers=ANGLES,
    archive="coil-100/coil-100.zip",
    sha256="fcb4b8b01c0778f416d8d7a09f45082c4f7075cc74743dcddd5c44307bd4afe7",
)


def fetch_coil20(
    *,
    data_home: str | os.PathLike | None = None,
    download_if_missing: bool = True,
    return_X_y: bool = False,
) -> Bunch | tuple[NDArray, NDArray]:
    """Load COIL-20: 72 grey views of each of 20 objects.

    The pictures come from `coil-20-proc/` in the folder that the environment variable
    `SKLEARN_OSH_DATA` names, if they are there, and are downloaded otherwise.

    Parameters
    ----------
    data_home : str or path-like, default=None
        Where the download and the decoded images are kept. By default, scikit-learn's data folder.
    download_if_missing : bool, default=True
        If False, raise an OSError rather than download.
    return_X_y : bool, default=False
        If True, return `(data, target)`.

    Returns
    -------
    coil : Bunch
        Sorted by object and angle, with these attributes.

        images : uint8 ndarray of shape (1440, 128, 128)
            The views.
        data : uint8 ndarray of shape (1440, 16384)
            The same pixels, one row a view.
        target : ndarray of shape (1440,)
            The object's number, from 1.
        angles : ndarray of shape (1440,)
            The turntable's angle in degrees.
        DESCR : str
            A description, with the credit.

    Examples
    --------
    >>> from sklearn_osh.datasets import fetch_coil20
    >>> fetch_coil20().images.shape  # doctest: +SKIP
    (1440, 128, 128)
    """
    return _publish(COIL20, _load(COIL20, False, data_home, download_if_missing), return_X_y)


def fetch_coil100(
    color: bool = False,
    *,
    data_home: str | os.PathLike | None = None,
    download_if_missing: bool = True,
    return_X_y: bool = False,
) -> Bunch | tuple[NDArray, NDArray]:
    """Load COIL-100: 72 views of each of 100 objects.

    The pictures come from `coil-100/` in the folder that the environment variable
    `SKLEARN_OSH_DATA` names, if they are there, and are downloaded otherwise. Grey copies do not
    answer a request for colour.

    Parameters
    ----------
    color : bool, default=False
        If True, keep the three channels of the RGB originals. Otherwise take their luma.
    data_home : str or path-like, default=None
        Where the download and the decoded images are kept. By default, scikit-learn's data folder.
    download_if_missing : bool, default=True
        If False, raise an OSError rather than download.
    return_X_y : bool, default=False
        If True, return `(data, target)`.

    Returns
    -------
    coil : Bunch
        Sorted by object and angle, with these attributes.

        images : uint8 ndarray of shape (7200, 128, 128) or (7200, 128, 128, 3)
            The views.
        data : uint8 ndarray of shape (7200, 16384) or (7200, 49152)
            The same pixels, one row a view.
        target : ndarray of shape (7200,)
            The object's number, from 1.
        angles : ndarray of shape (7200,)
            The turntable's angle in degrees.
        DESCR : str
            A description, with the credit.

    Examples
    --------
    >>> from sklearn_osh.datasets import fetch_coil100
    >>> fetch_coil100().images.shape  # doctest: +SKIP
    (7200, 128, 128)
    """
    check_option("color", color, (False, True))
    return _publish(COIL100, _load(COIL100, color, data_home, download_if_missing), return_X_y)


def _publish(library: Library, images: NDArray, return_X_y: bool) -> Any:
    data = images.reshape(len(images), -1)
    target = np.repeat(np.arange(1, library.n_objects + 1), len(ANGLES))
    if return_X_y:
        return data, target
    return Bunch(
        data=data,
        images=images,
        target=target,
        angles=np.tile(ANGLES, library.n_objects),
        DESCR=DESCRIPTION.format(library),
    )


def _load(library: Library, color: bool, data_home: Any, may_download: bool) -> NDArray:
    """Return the images from local copies, else from the cache, else from the archive."""
    home = Path(get_data_home(data_home), "coil")
    cache = home / f"{library.folder}-{'rgb' if color else 'grey'}.npz"
    copies = _local_copies(library)
    too_grey = color and bool(copies) and _has_grey_object(copies)
    source = _fingerprint(copies) if copies and not too_grey else None
    if (images := read_cache(cache, source)) is not None:
        return images
    if source:
        images = read_pictures(copies, color=color)
    else:
        try:
            archive = _archive(library, home, may_download)
        except OSError as error:
            if too_grey:
                raise OSError(
                    f"color=True needs the originals, as {copies[0].parent} holds grey copies. "
                    f"{error}"
                ) from error
            raise
        with zipfile.ZipFile(archive) as contents:
            images = read_pictures(library.files(zipfile.Path(contents)), color=color)
    write_cache(cache, images, source or library.sha256)
    return images


def _local_copies(library: Library) -> list[Path]:
    root = os.environ.get("SKLEARN_OSH_DATA")
    if not root or not Path(root, library.folder).expanduser().is_dir():
        return []
    files = library.files(Path(root).expanduser())
    if missing := [file for file in files if not file.is_file()]:
        raise OSError(
            f"The copy of {library.name} in SKLEARN_OSH_DATA lacks {len(missing)} of its "
            f"{len(files)} pictures, such as {missing[0]}. Complete it, or remove the folder."
        )
    return files


def _has_grey_object(files: list[Path]) -> bool:
    """Tell by the pixels, since grey copies are often saved as RGB."""
    views = (read_picture(file, color=True) for file in files[:: len(ANGLES)])
    return any((view == view[..., :1]).all() for view in views)


def _fingerprint(files: list[Path]) -> str:
    """Return a string that changes when any of the files does."""
    stamps = [(status.st_size, status.st_mtime_ns) for status in map(os.stat, files)]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()


def _archive(library: Library, home: Path, may_download: bool) -> Path:
    file = home / Path(library.archive).name
    if not is_intact(file, library.sha256):
        if not may_download:
            raise OSError(
                f"{library.name} is not in {home}, and download_if_missing is False. Allow the "
                f"download, or set SKLEARN_OSH_DATA to a folder that holds {library.folder}/."
            )
        download([mirror + library.archive for mirror in MIRRORS], library.sha256, file)
    return file
