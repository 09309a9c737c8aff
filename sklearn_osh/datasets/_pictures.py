"""Picture files as arrays of 8-bit pixels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm.auto import tqdm

from .._extras import import_extra

# Pillow recognises these, but they hold data, video or drawings, which it cannot decode alone.
NOT_PICTURES = {"BUFR", "EPS", "GRIB", "HDF5", "MPEG", "WMF"}
# Cameras save these, so they must be read or reported even where Pillow does not list them.
CAMERA_SUFFIXES = {".avif", ".heic", ".heif", ".mpo"}


def picture_suffixes() -> set[str]:
    """Return the extensions of picture files, in lower case."""
    Image = import_extra("PIL.Image")
    formats = Image.registered_extensions()
    readable = Image.OPEN.keys() - NOT_PICTURES
    return {suffix for suffix, name in formats.items() if name in readable} | CAMERA_SUFFIXES


def read_pictures(
    files: Sequence[Any], *, color: bool, size: tuple[int, int] | None = None, verbose: bool = False
) -> NDArray[np.uint8]:
    """Stack the pictures in `files`, which are paths on disk or in a zip archive."""
    first = read_picture(files[0], color=color, size=size)
    images = np.empty((len(files), *first.shape), np.uint8)
    for number, file in enumerate(tqdm(files, unit="picture", disable=not verbose)):
        image = read_picture(file, color=color, size=size) if number else first
        if image.shape != first.shape:
            raise ValueError(
                f"{file} has height and width {image.shape[:2]}, but {files[0]} has "
                f"{first.shape[:2]}. Pass size=(height, width) to bring all pictures to one size."
            )
        images[number] = image
    return images


def read_picture(
    file: Any, *, color: bool, size: tuple[int, int] | None = None
) -> NDArray[np.uint8]:
    """Return the pixels that a viewer would show against black, as RGB or grey."""
    Image, ImageOps = import_extra("PIL.Image"), import_extra("PIL.ImageOps")
    with file.open("rb") as stream:
        try:
            picture = Image.open(stream)
            ImageOps.exif_transpose(picture, in_place=True)
            if picture.mode.startswith(("I", "F")):
                picture = Image.fromarray(_to_eight_bits(picture))
            if picture.has_transparency_data:
                black = Image.new("RGBA", picture.size, "black")
                picture = Image.alpha_composite(black, picture.convert("RGBA"))
            if picture.mode != "L":
                picture = picture.convert("RGB")
            picture = picture.convert("RGB" if color else "L")
        except Exception as error:  # Pillow's decoders have no common exception
            raise ValueError(
                f"{file} cannot be read as a picture ({error}). Save it again, as an 8-bit PNG "
                "for example, or remove it."
            ) from error
    if size is not None:
        picture = picture.resize(size[::-1], Image.Resampling.LANCZOS)
    return np.asarray(picture)


def _to_eight_bits(picture: Any) -> NDArray[np.uint8]:
    """Scale a deep grey picture, which Pillow's own conversion would clip at 255."""
    values = np.asarray(picture)
    low, high = values.min(), values.max()
    # Only 32-bit files leave their white unstated.
    sixteen_bits = picture.mode.startswith("I;16") or picture.format in ("PNG", "PPM")
    if picture.mode == "F" and low >= 0 and high <= 1:
        return np.rint(values * 255).astype(np.uint8)
    if low >= 0 and high < 2**16 and (values == np.rint(values)).all():
        return (values // 256 if sixteen_bits or high > 255 else values).astype(np.uint8)
    raise ValueError(f"its values, from {low:g} to {high:g}, are on no known scale of greys")
