"""Reads a photo into a small grey thumbnail, decoding as little of it as possible."""

import warnings
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping.arrays import Bytes

WIDTH, HEIGHT = 192, 128
MAX_PIXELS = 150_000_000

# Pillow warns from 89 megapixels up, which some cameras exceed. MAX_PIXELS is our guard.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class UnreadableError(HdrGroupError):
    """A file that gives no thumbnail. The message says why."""


def read_thumbnail(path: Path) -> Bytes:
    too_large = f"over the limit of {MAX_PIXELS // 10**6} megapixels"
    try:
        with Image.open(path) as image:
            if image.width * image.height > MAX_PIXELS:
                raise UnreadableError(too_large)
            return thumbnail_of(image)
    except Image.DecompressionBombError as error:
        raise UnreadableError(too_large) from error
    except UnidentifiedImageError as error:
        raise UnreadableError("empty, or not an image") from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:  # Pillow's words for damage
        raise UnreadableError(getattr(error, "strerror", None) or str(error)) from error


def thumbnail_of(image: Image.Image) -> Bytes:
    """Squeeze an image of any shape into (HEIGHT, WIDTH), long side across.

    EXIF orientation is ignored, as a camera that points up or down changes it within a bracket.
    """
    upright = image.height > image.width
    image.draft("L", (HEIGHT, WIDTH) if upright else (WIDTH, HEIGHT))
    if image.mode.startswith("I"):  # 16 bits, which `convert` would clip rather than scale
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.mode != "L":
        image.info.pop("transparency", None)
        image = image.convert("L")
    if upright:
        image = image.transpose(Image.Transpose.TRANSPOSE)
    # Interpolation is much cheaper than averaging, and as good once the ratio is under 2.
    steps = max(image.width // WIDTH, 1), max(image.height // HEIGHT, 1)
    if steps != (1, 1):
        image = image.reduce(steps)
    return np.asarray(cv2.resize(np.asarray(image), (WIDTH, HEIGHT)), np.uint8)
