"""The one decoder: opens a photo, and decodes as little of it as a picture of some size needs."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Protocol

import cv2
import numpy as np
import simplejpeg
from PIL import Image, UnidentifiedImageError

from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping.arrays import Bytes

WIDTH, HEIGHT = 192, 128
MAX_PIXELS = 420_000_000  # a pixel-shift frame of a medium-format camera has 407 million
MAX_SIDE = 65_535  # as in JPEG. A decoder holds whole rows, or a pointer to each
_JPEG_AT_ONCE = 2**26  # bytes; a larger file is left to Pillow, which reads it piece by piece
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
    with suppress(Exception):  # Pillow either copes or names the fault
        return _squeezed(_decode_jpeg(path, view), view)
    with opened(path) as image:  # any other format, and a JPEG that is less than perfect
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
    except HdrGroupError:
        raise
    except Exception as error:  # Pillow's decoders have many words for damage, MemoryError too
        reason = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise UnreadableError(reason) from error


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UnreadableError(_TOO_LARGE)
    if max(width, height) > MAX_SIDE:
        raise UnreadableError(f"over the limit of {MAX_SIDE:,} pixels along a side")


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
    return _squeezed(np.asarray(decode(image, view.mode, (view.width, view.height))), view)


def _decode_jpeg(path: Path, view: View) -> Bytes:
    """The same pixels as `decode` gives, in 30% less time, and without holding the GIL."""
    if path.stat().st_size > _JPEG_AT_ONCE:
        raise ValueError
    content = path.read_bytes()
    height, width, colours, _ = simplejpeg.decode_jpeg_header(content)
    check_size(width, height)
    if colours not in ("YCbCr", "Gray"):
        raise ValueError
    room = min(max(width, height) // view.width, min(width, height) // view.height)
    factor = next(factor for factor in (8, 4, 2, 1) if factor <= max(room, 1))
    least = {"min_height": -(-height // factor), "min_width": -(-width // factor)}
    pixels: Bytes = simplejpeg.decode_jpeg(content, "RGB" if view.colour else "GRAY", **least)
    return pixels if view.colour else pixels[..., 0]


def _squeezed(pixels: Bytes, view: View) -> Bytes:
    if len(pixels) > pixels.shape[1]:
        pixels = np.asarray(cv2.transpose(pixels), np.uint8)
    # Interpolation is much cheaper than averaging, and as good once the ratio is under 2.
    steps = max(pixels.shape[1] // view.width, 1), max(len(pixels) // view.height, 1)
    if steps != (1, 1):
        pixels = np.asarray(Image.fromarray(pixels).reduce(steps))
    return np.asarray(cv2.resize(pixels, (view.width, view.height)), np.uint8)
