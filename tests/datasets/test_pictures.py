import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import ExifTags, Image

from sklearn_osh.datasets._pictures import read_picture, read_pictures

RGB = np.random.default_rng(0).integers(0, 256, (6, 8, 3), dtype=np.uint8)
COLOUR = Image.fromarray(RGB)
GREY = COLOUR.convert("L")
LUMA = np.asarray(GREY)
PALETTED = Image.fromarray(np.arange(48, dtype=np.uint8).reshape(6, 8))
PALETTED.putpalette(RGB.tobytes())


@pytest.fixture
def reread(tmp_path):
    def save_and_read(picture, suffix, color=False, **options):
        picture.save(tmp_path / f"picture.{suffix}", **options)
        return read_picture(tmp_path / f"picture.{suffix}", color=color)

    return save_and_read


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [("RGB", "bmp"), ("RGB", "tga"), ("RGBA", "png"), ("CMYK", "tif"), ("P", "gif"), ("P", "png")],
)
def test_colour_modes_give_the_pixels_of_a_clean_png(reread, mode, suffix):
    picture = PALETTED if mode == "P" else COLOUR.convert(mode)
    assert_array_equal(reread(picture, suffix, color=True), RGB, strict=True)
    assert_array_equal(reread(picture, suffix), LUMA, strict=True)


@pytest.mark.parametrize(
    ("picture", "suffix"),
    [
        (GREY.convert("LA"), "png"),
        (GREY.convert("I"), "tif"),
        (GREY.convert("F"), "tif"),
        (Image.fromarray(LUMA.astype("u2") * 257), "png"),
        (Image.fromarray(LUMA.astype("u2") * 256), "tif"),
        (Image.fromarray((LUMA.astype("u2") * 257).astype(">u2")), "tif"),
        (Image.fromarray(LUMA.astype("i4") * 257), "pgm"),
        (Image.fromarray(LUMA.astype("f4") / 255), "tif"),
    ],
)
def test_grey_modes_give_the_pixels_of_a_clean_png(reread, picture, suffix):
    assert_array_equal(reread(picture, suffix), LUMA, strict=True)
    assert_array_equal(reread(picture, suffix, color=True), np.dstack([LUMA] * 3), strict=True)


@pytest.mark.parametrize("bits", [8, 10, 12, 16])
def test_sixteen_bit_files_share_the_depth_that_the_brightest_needs(tmp_path, bits):
    files, greys = [tmp_path / "dark.png", tmp_path / "bright.png"], [LUMA // 32, LUMA]
    for file, grey in zip(files, greys, strict=True):
        Image.fromarray(grey.astype("u2") << bits - 8).save(file)
    assert_array_equal(read_pictures(files, color=False), greys)


def test_black_ink_on_nothing_is_laid_on_white(reread):
    ink = Image.fromarray(np.dstack([0 * RGB, 255 - LUMA]))
    assert_array_equal(reread(ink, "png"), LUMA)


@pytest.mark.parametrize("values", [LUMA / 100, -1.0 * LUMA, LUMA * np.nan])
def test_floats_on_no_known_scale_are_refused(reread, values):
    with pytest.raises(ValueError, match=r"picture\.tif .* no known scale"):
        reread(Image.fromarray(values.astype("f4")), "tif")


def test_transparent_parts_are_black(reread):
    alpha = np.where(LUMA > 128, 255, 0).astype(np.uint8)
    picture = Image.fromarray(np.dstack([RGB, alpha]))
    assert_array_equal(reread(picture, "png"), np.where(alpha, LUMA, 0))


@pytest.mark.parametrize("suffix", ["png", "tif", "jpg"])
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, -1)])
def test_pictures_are_turned_upright(reread, suffix, orientation, turns):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    options = {"quality": 100} if suffix == "jpg" else {}
    upright = reread(Image.fromarray(np.rot90(LUMA, turns)), suffix, exif=exif, **options)
    assert_allclose(upright.astype(int), LUMA, atol=2 if suffix == "jpg" else 0)
