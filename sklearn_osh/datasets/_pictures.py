"""Picture files as arrays of 8-bit pixels."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._extras import import_extra
from .._progress import progress_bar
from .._threads import thread_team

# Pillow recognises these, but they hold data, video or drawings, which it cannot decode alone.
NOT_PICTURES = {"BUFR", "EPS", "GRIB", "HDF5", "MPEG", "WMF"}
# Cameras save these, so they must be read or reported even where Pillow does not list them.
CAMERA_SUFFIXES = {".avif", ".heic", ".heif", ".mpo"}
# Sensors with these depths store their values unscaled in 16-bit files.
SENSOR_BITS = (8, 10, 12)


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
    read = partial(read_picture, color=color, size=size)
    images = _stack(files, read, verbose)
    if images.max() < 2 ** (SENSOR_BITS[-1] - 8) and (bits := _bits_in_use(files)) < 16:
        return _stack(files, partial(read, bits=bits), verbose)
    return images


def _stack(files: Sequence[Any], read: Callable[[Any], Any], verbose: bool) -> NDArray[np.uint8]:
    first = read(files[0])
    images = np.empty((len(files), *first.shape), np.uint8)

    def fill(number: int) -> None:
        image = read(files[number]) if number else first
        if image.shape != first.shape:
            raise ValueError(
                f"{files[number]} has height and width {image.shape[:2]}, but {files[0]} has "
                f"{first.shape[:2]}. Pass size=(height, width) to bring all pictures to one size."
            )
        images[number] = image
        advance(1)

    with thread_team() as team, progress_bar("Reading", len(files), verbose) as advance:
        team.map(fill, range(len(files)))
    return images


def _bits_in_use(files: Sequence[Any]) -> int:
    """Return the least depth that holds every value of the 16-bit pictures among these."""
    brightest = 0
    for file in files:
        with file.open("rb") as stream:
            if _has_sixteen_bits(picture := import_extra("PIL.Image").open(stream)):
                brightest = max(brightest, np.asarray(picture).max())
    return next((bits for bits in SENSOR_BITS if 0 < brightest < 2**bits), 16)


def read_picture(
    file: Any, *, color: bool, size: tuple[int, int] | None = None, bits: int = 16
) -> NDArray[np.uint8]:
    """Return the pixels that a viewer would show, as RGB or grey. A 16-bit file uses `bits`."""
    Image, ImageOps = import_extra("PIL.Image"), import_extra("PIL.ImageOps")
    with file.open("rb") as stream:
        try:
            picture = Image.open(stream)
            ImageOps.exif_transpose(picture, in_place=True)
            if picture.mode.startswith(("I", "F")):
                picture = Image.fromarray(_to_eight_bits(picture, bits))
            if picture.has_transparency_data:
                picture = _opaque(picture.convert("RGBA"))
            if picture.mode != "L":
                picture = picture.convert("RGB")
            picture = picture.convert("RGB" if color else "L")
        except Exception as error:  # Pillow's decoders have no common exception
            raise ValueError(
                f"{file} cannot be read as a picture ({error}). Save it again, as an 8-bit PNG "
                "of moderate size for example, or remove it."
            ) from error
    if size is not None:
        picture = picture.resize(size[::-1], Image.Resampling.LANCZOS)
    return np.asarray(picture)


def _opaque(picture: Any) -> Any:
    """Lay an RGBA picture on black; or on white if it is black ink, which would vanish."""
    Image = import_extra("PIL.Image")
    on_black = Image.alpha_composite(Image.new("RGBA", picture.size, "black"), picture)
    if on_black.convert("RGB").getbbox():
        return on_black
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)


def _has_sixteen_bits(picture: Any) -> bool:
    """Whether a file states that depth. Only 32-bit files leave their white unstated."""
    is_widened = picture.mode == "I" and picture.format == "PPM"
    return is_widened or picture.mode.startswith("I;16")


def _to_eight_bits(picture: Any, bits: int) -> NDArray[np.uint8]:
    """Scale a deep grey picture, which Pillow's own conversion would clip at 255."""
    values = np.asarray(picture)
    low, high = values.min(), values.max()
    if _has_sixteen_bits(picture):
        return (values >> bits - 8).astype(np.uint8)
    if picture.mode == "F" and low >= 0 and high <= 1:
        return np.rint(values * 255).astype(np.uint8)
    if low >= 0 and high < 2**16 and (values == np.rint(values)).all():
        return (values // 256 if high > 255 else values).astype(np.uint8)
    raise ValueError(f"its values, from {low:g} to {high:g}, are on no known scale of greys")
