"""The one decoder: opens a photo, and decodes as little of it as a picture of some size needs."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Protocol

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping.arrays import Bytes

WIDTH, HEIGHT = 192, 128
MAX_PIXELS = 420_000_000  # a pixel-shift frame of a medium-format camera has 407 million
_TOO_LARGE = f"over the limit of {MAX_PIXELS // 10**6} megapixels"

# Pillow warns from 89 megapixels up and refuses twice that, as phones write. Ours is the guard.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS // 2)
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class UnreadableError(HdrGroupError):
    """A file that gives no picture. The message says why."""


@dataclass(frozen=True)
class View:
    """What a stage asks to see of a photo, which is squeezed to this size, long side across."""

    width: int
    height: int
    colour: bool = False  # RGB, as a last axis

    @property
    def mode(self) -> str:
        return "RGB" if self.colour else "L"

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.height, self.width, 3) if self.colour else (self.height, self.width)


THUMBNAIL = View(WIDTH, HEIGHT)


class Read(Protocol):
    def __call__(self, path: Path, view: View = THUMBNAIL, /) -> Bytes:
        """A picture, or UnreadableError."""


def read_view(path: Path, view: View = THUMBNAIL) -> Bytes:
    with opened(path) as image:
        return view_of(image, view)


@contextmanager
def opened(source: Path | IO[bytes]) -> Iterator[Image.Image]:
    """The image, not yet decoded. Damage that the block meets is an UnreadableError too."""
    try:
        with Image.open(source) as image:
            check_size(*image.size)
            yield image
    except Image.DecompressionBombError as error:
        raise UnreadableError(_TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise UnreadableError("empty, or not an image") from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:  # Pillow's words for damage
        raise UnreadableError(getattr(error, "strerror", None) or str(error)) from error


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UnreadableError(_TOO_LARGE)


def decode(image: Image.Image, mode: str, least: tuple[int, int]) -> Image.Image:
    """In 8 bits, and for a JPEG, reduced as far as `least` (long side, short side) allows."""
    image.draft(mode, least[::-1] if image.height > image.width else least)
    if image.mode.startswith("I"):  # 16 bits, which `convert` would clip rather than scale
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    image.info.pop("transparency", None)
    image.load()
    return image if image.mode == mode else image.convert(mode)


def view_of(image: Image.Image, view: View = THUMBNAIL) -> Bytes:
    """EXIF orientation is ignored, as a camera that points up or down changes it in a bracket."""
    size = view.width, view.height
    image = decode(image, view.mode, size)
    if image.height > image.width:
        image = image.transpose(Image.Transpose.TRANSPOSE)
    # Interpolation is much cheaper than averaging, and as good once the ratio is under 2.
    steps = max(image.width // view.width, 1), max(image.height // view.height, 1)
    if steps != (1, 1):
        image = image.reduce(steps)
    return np.asarray(cv2.resize(np.asarray(image), size), np.uint8)
