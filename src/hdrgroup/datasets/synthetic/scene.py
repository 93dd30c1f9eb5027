"""What the photographer needs from a place, be it a rendered room or a photo."""

from dataclasses import dataclass
from typing import Any, Protocol

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[Any]
Size = tuple[int, int]  # width, height


@dataclass(frozen=True)
class Move:
    """How the tripod left its first position. Shifts are shares of the picture's width."""

    right: float = 0.0
    down: float = 0.0
    zoom: float = 1.0
    stepped: bool = False  # carried, which gives parallax, rather than turned


class Composition(Protocol):
    """One view of a place. Every picture is linear BGR radiance, float32, of one size."""

    def radiance(self, move: Move) -> Array:
        """The view in the light that the place has."""

    def flashed(self, rng: Generator) -> Array:
        """The view lit by nothing but a flash at a random position."""

    def relit(self, rng: Generator) -> Array:
        """The view in a harsher light of its own, with hard shadows and a bright foreground."""

    def changed(self, rng: Generator) -> Array | None:
        """The view after a door or a chair moved, or None if there is none in sight."""


class Place(Protocol):
    def compose(self, index: int, size: Size, rng: Generator) -> Composition:
        """A view that differs clearly from that of any other index."""


def noise(rng: Generator, size: Size, cell: float, stretch: float = 1.0) -> Array:
    """Smooth noise of about unit spread, in blobs `cell` pixels high and `stretch` times wider."""
    shape = int(size[1] / cell) + 2, int(size[0] / cell / stretch) + 2
    return cv2.resize(rng.standard_normal(shape, np.float32), size, interpolation=cv2.INTER_CUBIC)


def size_of(picture: Array) -> Size:
    return picture.shape[1], picture.shape[0]


def shrink(picture: Array, factor: int) -> Array:
    width, height = (side // factor for side in size_of(picture))
    whole_cells = picture[: height * factor, : width * factor]  # OpenCV's fast path
    return cv2.resize(whole_cells, (width, height), interpolation=cv2.INTER_AREA)


def grey(picture: Array) -> Array:
    return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)


def amplify(picture: Array, gain: Array) -> Array:
    """Multiply a picture by a grey or coloured gain map of any resolution."""
    gain = gain.astype(np.float32)
    if gain.ndim == 2:
        gain = cv2.cvtColor(gain, cv2.COLOR_GRAY2BGR)
    gain = cv2.resize(gain, size_of(picture))
    return cv2.multiply(picture, gain, gain)


def mid_level(radiance: Array) -> float:
    """What a light meter reads: the geometric mean of the luminance."""
    return float(np.exp(np.log(np.maximum(grey(radiance[::8, ::8]), 1e-6)).mean()))


def light_colour(warmth: float) -> Array:
    """BGR gains: -1 is blue sky, 0 white and 1 a filament bulb."""
    return np.asarray(np.exp2(np.array([-0.6, 0.0, 0.4]) * warmth), np.float32)
