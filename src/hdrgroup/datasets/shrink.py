"""The work that `prepare` does for each photo, on whichever thread, process or host runs it."""

import io

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from hdrgroup.datasets.originals import Original
from hdrgroup.datasets.stores import Store
from hdrgroup.grouping.photos.read import MAX_PIXELS, UnreadableError

LONG_SIDE = 1024
QUALITY = 90
MAX_BYTES = 10**9


def shrink(store: Store, original: Original) -> bytes:
    """The photo as an upright JPEG of at most LONG_SIDE pixels, with no metadata."""
    if original.size > MAX_BYTES:
        raise UnreadableError(f"over the limit of {MAX_BYTES // 10**9} GB")
    content = store.read(original.name)  # a failure here is the store's, and stops the run
    try:
        with Image.open(io.BytesIO(content)) as image:
            if image.width * image.height > MAX_PIXELS:
                raise UnreadableError(f"over the limit of {MAX_PIXELS // 10**6} megapixels")
            return _as_small_jpeg(image)
    except UnidentifiedImageError as error:
        raise UnreadableError("empty, or not an image") from error
    except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError) as error:
        raise UnreadableError(str(error)) from error


def _as_small_jpeg(image: Image.Image) -> bytes:
    ratio = max(max(image.size) / LONG_SIDE, 1)
    image.draft("RGB", (max(int(image.width / ratio), 1), max(int(image.height / ratio), 1)))
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):  # `convert` would clip 16 bits, not scale them
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    image.info.clear()  # Pillow would carry a comment over
    image = image.convert("RGB")
    image.thumbnail((LONG_SIDE, LONG_SIDE), Image.Resampling.LANCZOS)
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=QUALITY)
    return jpeg.getvalue()
