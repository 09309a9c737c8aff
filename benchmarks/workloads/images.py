"""The image transformers against plain NumPy with the same validation and output dtype."""

from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.utils import check_array

from sklearn_osh import BlockAverage, NoiseCorrupter, Occluder, ShiftCorrupter
from sklearn_osh.datasets import fetch_coil100

from . import Workload

AMPLITUDE, SHIFT, WINDOW = 25, 3, 4
random = np.random.default_rng(0)


def average_blocks(images, dtype):
    n, height, width = images.shape
    return images.reshape(n, height // 4, 4, width // 4, 4).mean(axis=(2, 4), dtype=dtype)


def add_uniform_noise(images, dtype):
    noisy = random.random(images.shape, dtype)
    noisy -= 0.5
    noisy *= 2 * AMPLITUDE
    noisy += images
    return noisy


def add_gaussian_noise(images, dtype):
    noisy = random.standard_normal(images.shape, dtype)
    noisy *= AMPLITUDE
    noisy += images
    return noisy


def shift(images, dtype):
    return np.roll(images, SHIFT, axis=2).astype(dtype, copy=False)


def occlude(images, dtype):
    occluded = images.astype(dtype)
    windows = sliding_window_view(occluded, (WINDOW, WINDOW), axis=(1, 2), writeable=True)
    n, n_tops, n_lefts = windows.shape[:3]
    places = np.arange(n), random.integers(n_tops, size=n), random.integers(n_lefts, size=n)
    windows[places] = random.uniform(0, 255, (n, WINDOW, WINDOW))
    return occluded


def checks(result):
    return {"mean": result.mean(dtype=float), "deviation": result.std(dtype=float)}


def ours(transformer, images, clock):
    transformer.fit(images)
    return checks(clock("transform", lambda: transformer.transform(images)))


def plain(function, images, clock):
    dtype = np.float32 if images.dtype == np.float32 else np.float64
    return checks(clock("transform", lambda: function(check_array(images, allow_nd=True), dtype)))


def views(n_views, side, dtype):
    step = 128 // side
    images = np.ascontiguousarray(fetch_coil100().images[:n_views, ::step, ::step], dtype)
    # Fractions are the corrupters' slowest case: whole grey levels are hashed as bytes.
    return images if dtype == "uint8" else images * 0.99


def race(name, transformer, function, n_views, side, dtype):
    return Workload(
        "images",
        f"{name}, {n_views:,} of {side} x {side}, {dtype}",
        partial(views, n_views, side, dtype),
        partial(ours, transformer),
        {"NumPy": partial(plain, function)},
    )


CORRUPTIONS = [
    ("uniform noise", NoiseCorrupter(AMPLITUDE), add_uniform_noise),
    ("Gaussian noise", NoiseCorrupter(AMPLITUDE, distribution="gaussian"), add_gaussian_noise),
    ("shift", ShiftCorrupter(SHIFT), shift),
    ("window", Occluder(WINDOW, value_range=(0, 255)), occlude),
]
WORKLOADS = [
    race("block average", BlockAverage(4), average_blocks, 7200, side, "uint8") for side in (8, 128)
] + [
    race(*corruption, n_views, side, dtype)
    for corruption in CORRUPTIONS
    for n_views, side in [(7200, 8), (1152, 128)]
    for dtype in ("uint8", "float32", "float64")
]
