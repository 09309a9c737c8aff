import os

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from sklearn_osh.datasets import load_image_folder


def save(file, grey=0, shape=(6, 8)):
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.full(shape, grey, np.uint8)).save(file)


@pytest.fixture
def folder(tmp_path):
    files = ["bolt/a.PNG", "bolt/more/a.bmp", "e\u0301crou/b.Tiff", "ねじ/写真.JPG"]
    for grey, file in enumerate(files):
        save(tmp_path / file, grey)
    return tmp_path


def test_subfolders_are_classes_in_order_of_name(folder):
    parts = load_image_folder(str(folder))
    assert parts.target_names.tolist() == ["bolt", "\xe9crou", "ねじ"]
    assert parts.target.tolist() == [0, 0, 1, 2]
    assert parts.filenames[0] == str(folder / "bolt" / "a.PNG")
    assert parts.images.shape == (4, 6, 8)
    assert_array_equal(parts.data, np.arange(4, dtype="u1").repeat(48).reshape(4, 48), strict=True)


@pytest.mark.filterwarnings("error")
def test_hidden_and_other_files_are_passed_over(folder):
    save(folder / ".thumbnails" / "a.png")
    save(folder / "__MACOSX" / "bolt" / "a.png")
    for name in "README.txt", "bolt/._a.PNG", "bolt/Thumbs.db", "bolt/sheet.pdf", "bolt/turn.mpg":
        (folder / name).write_text("not a picture")
    assert len(load_image_folder(folder).images) == 4


def test_an_empty_class_and_a_picture_without_one_are_reported(folder):
    (folder / "washer").mkdir()
    save(folder / "loose.png")
    with pytest.warns(UserWarning, match="left out") as caught:
        assert len(load_image_folder(folder).target_names) == 3
    assert [str(warning.message).split()[-1] for warning in caught] == ["washer.", "loose.png."]


@pytest.mark.parametrize(
    ("size", "color", "shape"), [(4, False, (5, 4, 4)), ((3, 5), True, (5, 3, 5, 3))]
)
def test_mixed_sizes_need_size(folder, size, color, shape):
    save(folder / "bolt" / "large.png", 200, shape=(60, 50))
    with pytest.raises(ValueError, match=r"large\.png has .* \(60, 50\).* Pass size="):
        load_image_folder(folder)
    images = load_image_folder(folder, size, color).images
    assert images.shape == shape
    assert_array_equal(images[1], 200)


@pytest.mark.parametrize(("name", "length"), [("bad.png", 0), ("bad.png", 45), ("bad.HEIC", 0)])
def test_an_unreadable_picture_is_named(folder, name, length):
    (folder / "bolt" / name).write_bytes((folder / "bolt" / "a.PNG").read_bytes()[:length])
    with pytest.raises(ValueError, match=f"{name} cannot be read .* remove it"):
        load_image_folder(folder)


def test_a_folder_without_classes_is_refused(folder):
    with pytest.raises(ValueError, match="no subfolder with pictures"):
        load_image_folder(folder / "ねじ")
    with pytest.raises(FileNotFoundError, match="absent"):
        load_image_folder(folder / "absent")


@pytest.mark.parametrize("settings", [{"size": 0}, {"size": (4, 4, 3)}, {"color": "rgb"}])
def test_a_bad_setting_is_named(folder, settings):
    with pytest.raises(ValueError, match=f"{next(iter(settings))} must be"):
        load_image_folder(folder, **settings)


def test_progress_shows_on_request(folder, capsys):
    load_image_folder(folder)
    assert not capsys.readouterr().err
    load_image_folder(folder, verbose=True)
    assert "100%" in capsys.readouterr().err


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_a_link_to_an_outer_folder_is_not_followed(folder):
    (folder / "bolt" / "more" / "again").symlink_to(folder / "bolt")
    assert len(load_image_folder(folder).images) == 4
