"""An archive from the first mirror that serves it intact."""

from collections.abc import Sequence
from pathlib import Path

from .._extras import import_extra


def is_intact(file: Path, sha256: str) -> bool:
    """Tell whether the file is there and has this checksum."""
    return file.is_file() and import_extra("pooch").file_hash(str(file)) == sha256


def download(urls: Sequence[str], sha256: str, file: Path) -> None:
    """Write `file` if one of the addresses yields this checksum, else raise an OSError."""
    pooch = import_extra("pooch")
    failures = []
    for url in urls:
        try:
            pooch.retrieve(url, sha256, file.name, file.parent, progressbar=True)
            return
        except (OSError, ValueError) as error:  # a failed transfer, a wrong checksum
            failures.append(f"\n  {url}: {error}")
    raise OSError(
        f"{file.name} could not be downloaded:{''.join(failures)}\nTry again, or get it another "
        f"way and save it as {file}, or unpack it into the folder that SKLEARN_OSH_DATA names."
    )
