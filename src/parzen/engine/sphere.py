"""Latitude and longitude, in radians, as points on the unit sphere."""

import math

import numpy as np

from parzen.compiled.jit import Floats
from parzen.kernels import Kernel

_SLACK = 1 + 1e-6  # π / 2 in float32 is a little too large


def unit_vectors(points: Floats, argument: str = "data") -> Floats:
    """Rows of (latitude, longitude) as rows of (x, y, z). NaN stays NaN."""
    wrong = np.abs(points) > (_SLACK * math.pi / 2, _SLACK * 2 * math.pi)
    if wrong.any():
        row, axis = divmod(int(wrong.argmax()), 2)
        raise ValueError(
            f"{argument} has {('latitude', 'longitude')[axis]} {points[row, axis]}, which is out "
            "of "
            "range; metric='haversine' takes latitude and then longitude, in radians (np.radians)"
        )
    return _on_sphere(*points.T)


def _on_sphere(latitude: Floats, longitude: Floats) -> Floats:
    ring = np.cos(latitude)
    return np.stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)], axis=1)


def scatter(rng: np.random.Generator, centres: Floats, kernel: Kernel, widths: Floats) -> Floats:
    """One draw of (latitude, longitude) from the kernel around each centre."""
    steps = np.empty((len(centres), 2))
    waiting = np.arange(len(centres))
    while len(waiting):
        # A narrow kernel is nearly flat. A wide one is nearly uniform.
        width, flat = widths[waiting], kernel.draw(rng, len(waiting), 2)
        lengths, narrow = np.hypot(*flat.T), width < 2
        angles = np.where(narrow, lengths * width, np.arccos(rng.uniform(-1, 1, len(waiting))))
        chances = np.where(narrow, np.sinc(angles / math.pi), kernel.profile(angles / width))
        steps[waiting] = flat * (angles / lengths)[:, None]
        waiting = waiting[(rng.random(len(waiting)) >= chances) | (angles > math.pi)]
    latitude, longitude = centres.T
    north = _on_sphere(latitude + math.pi / 2, longitude)
    east = _on_sphere(0 * latitude, longitude + math.pi / 2)
    angles = np.hypot(*steps.T)[:, None]
    sideways = np.sinc(angles / math.pi) * (steps[:, :1] * north + steps[:, 1:] * east)
    x, y, z = (np.cos(angles) * _on_sphere(latitude, longitude) + sideways).T
    return np.stack([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)], axis=1)
