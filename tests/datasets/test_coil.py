import hashlib
import io
import shutil
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from sklearn_osh.datasets import _coil, fetch_coil20, fetch_coil100

# A library of two objects in tiny pictures stands in for COIL-100.
COLOUR = np.random.default_rng(0).integers(0, 256, (144, 4, 4, 3), dtype=np.uint8)
GREY = np.array([np.asarray(Image.fromarray(view).convert("L")) for view in COLOUR])
NAMES = [f"coil-100/obj{number}__{angle}.png" for number in (1, 2) for angle in range(0, 360, 5)]


def zipped(views):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as contents:
        contents.writestr("coil-100/convertGroupppm2png.pl", "a stray, as in the real archive")
        for name, view in sorted(zip(NAMES, views, strict=True)):
            with contents.open(name, "w") as file:
                Image.fromarray(view).save(file, "PNG")
    return archive.getvalue()


ARCHIVE = zipped(COLOUR)
# Each is a status, the length announced, and what is sent.
INTACT = 200, len(ARCHIVE), ARCHIVE
TAMPERED = 200, len(ARCHIVE), ARCHIVE[::-1]
BROKEN = 200, len(ARCHIVE), ARCHIVE[:1000]
MISSING = 404, 0, b""


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        status, length, body = self.server.replies.pop(0)
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """Both mirrors on this machine, an empty data home, and no local copies."""
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.requests, server.replies = [], [INTACT]
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(_coil, "MIRRORS", (f"{address}/first/", f"{address}/second/"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path / "home"))
        monkeypatch.delenv("SKLEARN_OSH_DATA", raising=False)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def home(monkeypatch, tmp_path):
    """Shrink COIL-100 to the stand-in, and return the folder where it will be kept."""
    small = replace(_coil.COIL100, n_objects=2, sha256=hashlib.sha256(ARCHIVE).hexdigest())
    monkeypatch.setattr(_coil, "COIL100", small)
    return tmp_path / "home" / "coil"


@pytest.fixture
def copy_locally(home, monkeypatch, tmp_path):
    def copy(views):
        zipfile.ZipFile(io.BytesIO(zipped(views))).extractall(tmp_path / "local")
        monkeypatch.setenv("SKLEARN_OSH_DATA", str(tmp_path / "local"))
        return tmp_path / "local" / "coil-100"

    return copy


def test_a_download_is_sorted_by_object_and_angle(home, server):
    coil = fetch_coil100()
    assert server.requests == ["/first/coil-100/coil-100.zip"]
    assert_array_equal(coil.images, GREY, strict=True)
    assert_array_equal(coil.data, GREY.reshape(144, 16), strict=True)
    assert_array_equal(coil.target, [1] * 72 + [2] * 72)
    assert_array_equal(coil.angles, [*range(0, 360, 5)] * 2)
    assert "Nene" in coil.DESCR


def test_one_download_serves_grey_and_colour(home, server):
    fetch_coil100()
    X, y = fetch_coil100(color=True, download_if_missing=False, return_X_y=True)
    assert_array_equal(X, COLOUR.reshape(len(y), -1))
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("reply", "cause"), [(TAMPERED, "SHA256"), (BROKEN, "IncompleteRead"), (MISSING, "404")]
)
def test_a_failed_download_says_why_and_leaves_nothing(home, server, reply, cause):
    server.replies = [reply, reply, INTACT]
    with pytest.raises(OSError, match=f"(?s)could not be downloaded.*{cause}.*SKLEARN_OSH_DATA"):
        fetch_coil100()
    assert not list(home.iterdir())
    assert_array_equal(fetch_coil100().images, GREY)


def test_the_second_mirror_stands_in_for_the_first(home, server):
    server.replies = [BROKEN, INTACT]
    assert_array_equal(fetch_coil100().images, GREY)
    assert server.requests[1] == "/second/coil-100/coil-100.zip"


def test_a_download_can_be_forbidden(home, server, tmp_path):
    with pytest.raises(OSError, match=r"elsewhere.*download_if_missing"):
        fetch_coil100(data_home=tmp_path / "elsewhere", download_if_missing=False)
    assert not server.requests


def test_a_cache_in_the_documented_format_is_enough(home):
    home.mkdir(parents=True)
    np.savez(home / "coil-100-grey.npz", images=GREY, source="an earlier release")
    assert_array_equal(fetch_coil100(download_if_missing=False).images, GREY)


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-99], lambda data: data[:999] + bytes(9) + data[1008:]],
    ids=["emptied", "cut", "overwritten"],
)
def test_a_damaged_cache_is_rebuilt(home, damage):
    fetch_coil100()
    cache = home / "coil-100-grey.npz"
    cache.write_bytes(damage(cache.read_bytes()))
    assert_array_equal(fetch_coil100().images, GREY)
    (home / "coil-100.zip").unlink()
    assert_array_equal(fetch_coil100(download_if_missing=False).images, GREY)


def test_a_full_disk_costs_only_the_cache(home, monkeypatch):
    def write_half(file, **arrays):
        file.write_bytes(b"PK")
        raise OSError("No space left on device")

    monkeypatch.setattr(np, "savez", write_half)
    with pytest.warns(UserWarning, match="No space left"):
        assert_array_equal(fetch_coil100().images, GREY)
    assert [file.name for file in home.iterdir()] == ["coil-100.zip"]


def test_local_copies_come_before_the_cache_and_are_cached_in_turn(copy_locally, server):
    fetch_coil100()
    folder = copy_locally(255 - COLOUR)
    assert_array_equal(fetch_coil100(color=True).images, 255 - COLOUR)
    copy_locally(255 - GREY)
    assert_array_equal(fetch_coil100().images, 255 - GREY)
    shutil.rmtree(folder)
    assert_array_equal(fetch_coil100().images, 255 - GREY)
    assert len(server.requests) == 1


@pytest.mark.parametrize("views", [GREY, np.stack([GREY] * 3, axis=-1)], ids=["L", "RGB"])
def test_grey_copies_never_answer_a_request_for_colour(copy_locally, views):
    copy_locally(views)
    assert_array_equal(fetch_coil100().images, GREY)
    with pytest.raises(OSError, match="holds grey copies"):
        fetch_coil100(color=True, download_if_missing=False)
    assert_array_equal(fetch_coil100(color=True).images, COLOUR)


def test_a_missing_or_damaged_local_picture_is_named(copy_locally):
    picture = copy_locally(GREY) / "obj2__15.png"
    picture.write_bytes(picture.read_bytes()[:45])
    with pytest.raises(ValueError, match=r"obj2__15\.png cannot be read"):
        fetch_coil100()
    picture.unlink()
    with pytest.raises(OSError, match=r"lacks 1 of its 144 pictures, such as .*obj2__15\.png"):
        fetch_coil100()


@pytest.mark.parametrize(
    ("fetch", "n_objects", "file"),
    [
        (fetch_coil20, 20, "coil-20-proc/obj12__7.png"),
        (fetch_coil100, 100, "coil-100/obj12__35.png"),
    ],
)
def test_the_real_libraries_load(real_data, monkeypatch, fetch, n_objects, file):
    monkeypatch.setenv("SKLEARN_OSH_DATA", str(real_data))
    coil = fetch(download_if_missing=False)
    assert coil.images.shape == (72 * n_objects, 128, 128)
    (view,) = coil.images[(coil.target == 12) & (coil.angles == 35)]
    with Image.open(real_data / file) as picture:
        assert_array_equal(view, picture.convert("L"))
