"""What a camera noted about a frame. Any of it may be missing, damaged or wrong."""

import math
import struct
import warnings
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from PIL import Image
from PIL.ExifTags import IFD
from PIL.ExifTags import Base as Tag

from hdrgroup.grouping import Watcher
from hdrgroup.grouping.device import select
from hdrgroup.grouping.photos.read import UnreadableError
from hdrgroup.shoots.formats import is_raw
from hdrgroup.shoots.pictures import reading

# Pillow warns of each damaged tag, without the file's name. Here such a tag is a missing one.
warnings.filterwarnings("ignore", module="PIL.TiffImagePlugin")
_DAMAGE = (UnreadableError, OSError, SyntaxError, ValueError, TypeError, struct.error)
AUTO_BRACKET = 2  # a value of EXIF's ExposureMode
SAME_EXPOSURE = 0.2  # stops
FASTEST_BURST = 25  # more frames than this with one time stamp come from a stopped clock


@dataclass(frozen=True)
class Capture:
    time: datetime | None = None  # by the camera's clock
    camera: str | None = None
    shutter: float | None = None  # seconds
    iso: float | None = None
    f_number: float | None = None
    focal_length: float | None = None
    bracketed: bool = False  # whether the camera marked it as part of an automatic bracket
    bias: float | None = None  # stops from the metered exposure

    def pause(self, other: "Capture") -> float | None:
        """Seconds between two frames, less the longer exposure, as a stamp may be at either end."""
        if not (self.time and other.time):
            return None
        exposure = max(self.shutter or 0, other.shutter or 0)
        return max(abs((self.time - other.time).total_seconds()) - exposure, 0)

    def stops_over(self, other: "Capture") -> float | None:
        """How much more light this frame was given, by the settings that both record."""
        if not (self.shutter and other.shutter):
            return None
        gain = self.iso / other.iso if self.iso and other.iso else 1
        opening = other.f_number / self.f_number if self.f_number and other.f_number else 1
        return math.log2(self.shutter / other.shutter * gain * opening**2)

    def repeats(self, other: "Capture") -> bool:
        """Whether the two were given the same exposure, as when the next bracket starts."""
        stops = self.stops_over(other)
        return stops is not None and abs(stops) < SAME_EXPOSURE

    def other_equipment(self, other: "Capture") -> bool:
        """Whether the two were taken by different cameras, or at different focal lengths."""
        if self.camera and other.camera and self.camera != other.camera:
            return True
        if self.focal_length and other.focal_length:
            return not math.isclose(self.focal_length, other.focal_length, rel_tol=0.03)
        return False


def without_stopped_clocks(captures: Sequence[Capture]) -> list[Capture]:
    counts = Counter(capture.time for capture in captures)
    return [replace(c, time=None) if counts[c.time] > FASTEST_BURST else c for c in captures]


def read_captures(paths: Sequence[Path], watcher: Watcher, workers: int = 0) -> list[Capture]:
    watcher.begin("metadata", len(paths))
    captures = []
    for capture in select("cpu", workers).map(read_capture, paths):
        captures.append(capture)
        watcher.advance(1)
    watcher.end()
    return without_stopped_clocks(captures)


def read_capture(path: Path) -> Capture:
    capture = read_header(path)
    return read_by_libraw(path) if is_raw(path) and not capture.time else capture


def read_header(path: Path) -> Capture:
    """From EXIF, which is quick. Most RAW formats are TIFF files, and keep it where those do."""
    with suppress(*_DAMAGE):
        if is_raw(path):
            with path.open("rb") as file:
                exif = Image.Exif()
                exif.load_from_fp(file)
                return _from_exif(exif)
        with reading(path), Image.open(path) as image:
            return _from_exif(image.getexif())
    return Capture()


def read_by_libraw(path: Path) -> Capture:
    """For the other RAW formats, such as CR3. rawpy unpacks the whole sensor to answer."""
    with suppress(UnreadableError), reading(path):
        import rawpy

        with rawpy.imread(str(path)) as raw:
            noted = raw.other
        settings = noted.shutter_speed, noted.iso_speed, noted.aperture, noted.focal_length
        shutter, iso, f_number, focal_length = map(_positive, settings)
        time = noted.timestamp if noted.timestamp.year > 1970 else None
        return Capture(time, None, shutter, iso, f_number, focal_length)
    return Capture()


def _from_exif(exif: Image.Exif) -> Capture:
    tags = {**exif, **exif.get_ifd(IFD.Exif)}

    def text(tag: Tag) -> str:
        return str(tags.get(tag, "")).partition("\0")[0].strip()  # junk may follow the NUL

    time = None
    with suppress(ValueError):  # a clock that was never set writes blanks or zeros
        time = datetime.strptime(text(Tag.DateTimeOriginal), "%Y:%m:%d %H:%M:%S")
        time = time.replace(microsecond=int(text(Tag.SubsecTimeOriginal).ljust(6, "0")[:6]))
    settings = Tag.ExposureTime, Tag.ISOSpeedRatings, Tag.FNumber, Tag.FocalLength
    shutter, iso, f_number, focal_length = (_positive(tags.get(tag)) for tag in settings)
    bracketed = tags.get(Tag.ExposureMode) == AUTO_BRACKET
    camera, bias = text(Tag.Model) or None, _number(tags.get(Tag.ExposureBiasValue))
    return Capture(time, camera, shutter, iso, f_number, focal_length, bracketed, bias)


def _positive(value: object) -> float | None:
    """A manual lens writes 0, 0/0 or nothing."""
    number = _number(value)
    return number if number and number > 0 else None


def _number(value: object) -> float | None:
    with suppress(ValueError):
        number = float(str(value[0] if isinstance(value, tuple) and value else value))
        return number if math.isfinite(number) else None
    return None
