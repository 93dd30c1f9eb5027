"""Opens whatever a camera writes, as its sensor saw it, decoding no more than is needed."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from PIL import ExifTags, Image, UnidentifiedImageError

from hdrgroup.grouping.photos.read import UnreadableError, check_size, decode, large_images, opened
from hdrgroup.shoots.formats import HEIC, is_raw, missing_extra

SMALLEST_PREVIEW = 512  # below this, a RAW file's preview is an icon, often between black bars

_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError)  # the decoders' words for it
_Turn = Image.Transpose
# By EXIF orientation: what sets the sensor's image upright, and what takes it back.
_UPRIGHT = {
    2: _Turn.FLIP_LEFT_RIGHT,
    3: _Turn.ROTATE_180,
    4: _Turn.FLIP_TOP_BOTTOM,
    5: _Turn.TRANSPOSE,
    6: _Turn.ROTATE_270,
    7: _Turn.TRANSVERSE,
    8: _Turn.ROTATE_90,
}
_BACK = _UPRIGHT | {6: _Turn.ROTATE_90, 8: _Turn.ROTATE_270}
_LIBRAW_FLIPS = {3: 3, 5: 8, 6: 6}


@dataclass(frozen=True)
class Picture:
    image: Image.Image  # never turned: a camera that points up or down turns within a bracket
    orientation: int

    def upright(self) -> Image.Image:
        turn = _UPRIGHT.get(self.orientation)
        return self.image if turn is None else self.image.transpose(turn)


def read_picture(files: Sequence[Path], mode: str, least: tuple[int, int]) -> Picture:
    """The first of a frame's files that can be read, at no less than `least` (long, short side)."""
    for path in files[:-1]:
        with suppress(UnreadableError):
            return _read(path, mode, least)
    return _read(files[-1], mode, least)


def read_size(path: Path) -> tuple[int, int] | None:
    """In pixels, from the header alone."""
    with suppress(UnreadableError), reading(path):
        if not _holds_raw(path):
            with opened(path) as image:
                return image.size
        import rawpy

        with rawpy.imread(str(path)) as raw:
            return raw.sizes.width, raw.sizes.height
    return None


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Load the library that a file needs, and turn its complaints into UnreadableError."""
    if extra := missing_extra(path):
        raise UnreadableError(f"it needs the {extra} extra")
    damage: tuple[type[Exception], ...] = (*_DAMAGE, Image.DecompressionBombError)
    strange: tuple[type[Exception], ...] = (UnidentifiedImageError,)
    if is_raw(path):
        import rawpy

        damage += (rawpy.LibRawError,)
        strange += (rawpy.LibRawIOError,)  # its word for a file that ends too soon
    elif path.suffix.lower() in HEIC:
        import pillow_heif

        pillow_heif.register_heif_opener()
    elif path.suffix.lower() == ".jxl" and find_spec("pillow_jxl"):
        import_module("pillow_jxl")  # which registers itself with Pillow
    try:
        with large_images:
            yield
    except strange as error:
        raise UnreadableError("empty, cut short or not an image") from error
    except damage as error:
        reason = getattr(error, "strerror", None) or next(iter(error.args), "damaged")
        words = reason.decode() if isinstance(reason, bytes) else str(reason)  # LibRaw's are bytes
        raise UnreadableError(" ".join(words.split())) from error


def _read(path: Path, mode: str, least: tuple[int, int]) -> Picture:
    with reading(path):
        if _holds_raw(path):
            image, orientation = _open_raw(path)
            return Picture(_decode(image, mode, least), orientation)
        with opened(path) as image:
            orientation = image.info.get("original_orientation") or _orientation(image)
            turned = orientation in _BACK and _turned_by_decoder(image)
            decoded = _decode(image, mode, least)
            image = decoded.transpose(_BACK[orientation]) if turned else decoded
            return Picture(image, orientation)


def _holds_raw(path: Path) -> bool:
    """A phone's transfer app may keep a RAW file's name for the JPEG that it made of it."""
    with path.open("rb") as file:
        return is_raw(path) and file.read(2) != b"\xff\xd8"


def _turned_by_decoder(image: Any) -> bool:
    """TIFF's decoder follows EXIF. HEIF's follows the container, which may have no such box."""
    if image.format != "HEIF":
        return bool(image.format == "TIFF")
    boxes = image._heif_file[image.tell()]._c_image.transformations  # it has no public name
    return any(box[0] == "imir" or (box[0] == "irot" and box[1]) for box in boxes)


def _open_raw(path: Path) -> tuple[Image.Image, int]:
    """The camera's own preview, or failing that the sensor's data, at the exposure it was shot."""
    import rawpy

    with rawpy.imread(str(path)) as raw:
        orientation = _LIBRAW_FLIPS.get(raw.sizes.flip, 1)
        with suppress(rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError):
            data = raw.extract_thumb().data
            image: Image.Image = (
                Image.open(io.BytesIO(data)) if isinstance(data, bytes) else Image.fromarray(data)
            )
            if max(image.size) >= SMALLEST_PREVIEW:
                check_size(*image.size)
                return image, orientation
        check_size(raw.sizes.width, raw.sizes.height)
        rgb = raw.postprocess(half_size=True, no_auto_bright=True, use_camera_wb=True, user_flip=0)
        return Image.fromarray(rgb[..., 0] if rgb.shape[2] == 1 else rgb), orientation


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except (SyntaxError, ValueError, TypeError):  # damaged EXIF does not spoil the picture
        return 1


def _decode(image: Image.Image, mode: str, least: tuple[int, int]) -> Image.Image:
    image = image.convert("RGB") if image.mode == "LAB" else image  # Pillow's only way out of Lab
    decoded = decode(image, mode, least).copy()  # which outlives its file
    decoded.info.clear()
    return decoded
