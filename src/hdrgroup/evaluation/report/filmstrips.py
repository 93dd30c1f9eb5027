"""The pictures of one miss, which the page and the sheets both show."""

import base64
import io
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from hdrgroup.evaluation.misses import Miss
from hdrgroup.grouping.photos.read import UnreadableError, decode, opened

FRAME = (144, 96)
CLOSE_UP = (360, 240)
MAX_MEMBERS = 25


@dataclass(frozen=True)
class Frame:
    name: str
    jpeg: bytes
    brightness: float
    stranger: bool = False  # it belongs to another true group
    linked: bool = False  # it is an end of the deciding link

    @property
    def uri(self) -> str:
        return f"data:image/jpeg;base64,{base64.b64encode(self.jpeg).decode()}"


@dataclass(frozen=True)
class Filmstrips:
    miss: Miss
    strips: list[tuple[str, list[Frame]]]  # the truth, then each prediction, under its title
    link: list[Frame]  # larger and equalised, so that a black frame can be set beside a white one


def filmstrips(miss: Miss, paths: Mapping[str, Path]) -> Filmstrips:
    def frames(names: list[str]) -> list[Frame]:
        unsorted = (_frame(name, _read(paths[name], FRAME)) for name in names)
        rising = sorted(unsorted, key=lambda frame: frame.brightness)
        return [replace(frame, linked=frame.name in miss.link) for frame in rising]

    truth = frames(miss.files[:MAX_MEMBERS])
    strips = [(f"Truth: {_count(len(miss.files), len(truth))}", truth)]
    for piece in miss.predicted[:MAX_MEMBERS]:
        shown = [frame for frame in truth if frame.name in piece.members]
        shown += [replace(frame, stranger=True) for frame in frames(piece.strangers)]
        sure = "" if piece.confidence is None else f", confidence {piece.confidence:.1%}"
        strips.append((f"Predicted: {_count(piece.size, len(shown))}{sure}", shown))
    link = [
        _frame(name, ImageOps.equalize(_read(paths[name], CLOSE_UP).convert("L")))
        for name in miss.link
    ]
    return Filmstrips(miss, strips, link)


def _count(size: int, shown: int) -> str:
    return f"{size:,} frame{'s' * (size > 1)}{f', {shown} shown' * (shown < size)}"


def _read(path: Path, box: tuple[int, int]) -> Image.Image:
    try:
        with opened(path) as image:
            return ImageOps.contain(decode(image, "RGB", box), box)
    except UnreadableError:
        return Image.new("RGB", box, "magenta")  # an unreadable file is a miss to show too


def _frame(name: str, image: Image.Image) -> Frame:
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=70, optimize=True)
    return Frame(name, jpeg.getvalue(), float(np.mean(np.asarray(image))))
