"""Opens whatever a camera writes, as its sensor saw it, decoding no more than is needed."""

import io
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from PIL import ExifTags, Image, ImageOps

from hdrgroup.grouping.photos.read import UnreadableError, check_size, decode, large_images, opened
from hdrgroup.shoots.formats import HEIC, is_raw, missing_extra

SMALLEST_PREVIEW = 512  # below this, a RAW file's preview is an icon, often between black bars

_LIBRAW_FLIPS = {3: 3, 5: 8, 6: 6}  # as EXIF orientations
_REVERSED = {6: 8, 8: 6}  # every other orientation takes itself back


@dataclass(frozen=True)
class Picture:
    image: Image.Image  # never turned: a camera that points up or down turns within a bracket
    orientation: int

    def upright(self) -> Image.Image:
        image = self.image.copy()
        image.getexif()[ExifTags.Base.Orientation] = self.orientation
        return ImageOps.exif_transpose(image)


def read_picture(files: Sequence[Path], mode: str, least: tuple[int, int]) -> Picture:
    """The first of a frame's files that can be read, at no less than `least` (long, short side)."""
    for path in files[:-1]:
        with suppress(UnreadableError):
            return _read(path, mode, least)
    return _read(files[-1], mode, least)


def read_size(path: Path) -> tuple[int, int] | None:
    """In pixels, from the header alone."""
    with suppress(UnreadableError):
        if _holds_raw(path):
            with _opened_raw(path) as raw:
                return raw.sizes.width, raw.sizes.height
        with opened_image(path) as image:
            return image.size
    return None


def opened_image(path: Path) -> AbstractContextManager[Image.Image]:
    """As Pillow opens it, with any plugin that it needs."""
    if path.suffix.lower() in HEIC and not missing_extra(path):
        import_module("pillow_heif").register_heif_opener()
    elif path.suffix.lower() == ".jxl" and find_spec("pillow_jxl"):
        import_module("pillow_jxl")  # which registers itself with Pillow
    return opened(path)


@contextmanager
def _opened_raw(path: Path) -> Iterator[Any]:
    try:
        with large_images, import_module("rawpy").imread(str(path)) as raw:
            yield raw
    except UnreadableError:
        raise
    except Exception as error:  # LibRaw's and Pillow's words for damage tell a person nothing
        raise UnreadableError("damaged, or no RAW file that LibRaw knows") from error


def _read(path: Path, mode: str, least: tuple[int, int]) -> Picture:
    if _holds_raw(path):
        with _opened_raw(path) as raw:
            orientation = _LIBRAW_FLIPS.get(raw.sizes.flip, 1)
            return Picture(_decode(_developed(raw), mode, least), orientation)
    with opened_image(path) as file:
        orientation = file.info.get("original_orientation") or _orientation(file)
        turned, image = _turned_by_decoder(file), _decode(file, mode, least)
        if turned:
            image = Picture(image, _REVERSED.get(orientation, orientation)).upright()
        return Picture(image, orientation)


def _holds_raw(path: Path) -> bool:
    """A phone's transfer app may keep a RAW file's name for the JPEG that it made of it."""
    with suppress(OSError), path.open("rb") as file:
        return is_raw(path) and file.read(2) != b"\xff\xd8"
    return False


def _turned_by_decoder(image: Any) -> bool:
    """TIFF's decoder follows EXIF. HEIF's follows the container, which may have no such box."""
    if image.format != "HEIF":
        return bool(image.format == "TIFF")
    boxes = image._heif_file[image.tell()]._c_image.transformations  # it has no public name
    return any(box[0] == "imir" or (box[0] == "irot" and box[1]) for box in boxes)


def _developed(raw: Any) -> Image.Image:
    """The camera's own preview, or failing that the sensor's data, at the exposure it was shot."""
    import rawpy

    with suppress(rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError):
        data = raw.extract_thumb().data
        image = Image.open(io.BytesIO(data)) if isinstance(data, bytes) else Image.fromarray(data)
        if max(image.size) >= SMALLEST_PREVIEW:
            check_size(*image.size)
            return image
    check_size(raw.sizes.width, raw.sizes.height)
    rgb = raw.postprocess(half_size=True, no_auto_bright=True, use_camera_wb=True, user_flip=0)
    return Image.fromarray(rgb[..., 0] if rgb.shape[2] == 1 else rgb)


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
