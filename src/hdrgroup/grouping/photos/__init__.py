"""The first stage: reads a list of files into thumbnails and tone profiles."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from types import ModuleType

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping.arrays import Array, Bytes, Floats, Indices
from hdrgroup.grouping.device import Device
from hdrgroup.grouping.photos.read import THUMBNAIL, Read, UnreadableError, View, read_view, view_of
from hdrgroup.grouping.photos.tones import RANKS, tone_profiles

HELD_BYTES = 2**29  # of each view but the thumbnail; a picture that is dropped is decoded again

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Frames:
    """A batch of photos, as a stage sees them: in NumPy or in MLX arrays."""

    thumbnails: Array  # (n, HEIGHT, WIDTH) bytes
    profiles: Array  # (n, len(RANKS)) the grey level at each rank
    exposures: Array  # (n,) log odds of the mean grey level: about 0.6 for each stop
    pictures: Array  # (n, *view.shape) bytes, in the view that the stage asked for


@dataclass
class Photos:
    """One row for each file, in the order given. A row that is unread or unreadable is blank."""

    paths: Sequence[Path]
    thumbnails: Bytes
    profiles: Floats
    exposures: Floats
    digests: NDArray[np.uint64]  # (n,) a hash of the thumbnail
    unreadable: dict[int, str]  # row: why
    reader: Read = read_view
    _views: dict[View, Callable[[int], Bytes]] = field(default_factory=dict)
    _uploaded: Array = None  # the thumbnails, in MLX

    @classmethod
    def unread(cls, paths: Sequence[Path], reader: Read = read_view) -> "Photos":
        count = len(paths)
        thumbnails = np.zeros((count, *THUMBNAIL.shape), np.uint8)
        profiles, exposures = np.zeros((count, len(RANKS)), "f4"), np.zeros(count, "f4")
        return cls(paths, thumbnails, profiles, exposures, np.zeros(count, np.uint64), {}, reader)

    def __len__(self) -> int:
        return len(self.paths)

    def decode(self, rows: Indices) -> None:
        """Fill in these rows' thumbnails. Whatever goes wrong with a file costs only that file."""
        for row in rows.tolist():
            try:
                self.thumbnails[row] = self.reader(self.paths[row])
            except UnreadableError as error:
                self.unreadable[row] = str(error)
                continue
            self.digests[row] = int.from_bytes(hashlib.sha1(self.thumbnails[row].data).digest()[:8])

    def profile(self, rows: Indices, device: Device) -> None:
        """Fill in the profiles and exposures of rows that have been decoded."""
        self.profiles[rows], self.exposures[rows] = device.in_batches(
            lambda rows: tone_profiles(device.xp.asarray(self.thumbnails[rows])), rows
        )

    def upload(self, device: Device) -> None:
        """Keep a copy of every thumbnail on the device, if that is where pairs are measured."""
        if device.xp is not np and self._uploaded is None:
            self._uploaded = device.xp.asarray(self.thumbnails)

    def frames(self, rows: Indices, view: View = THUMBNAIL, xp: ModuleType = np) -> Frames:
        """Any view but the thumbnail is decoded now, so only a stage that asks pays for it."""
        if xp is np or self._uploaded is None:
            pictures = thumbnails = xp.asarray(self.thumbnails[rows])
        else:
            pictures = thumbnails = self._uploaded[xp.asarray(rows)]
        if view != THUMBNAIL:
            held = lru_cache(HELD_BYTES // int(np.prod(view.shape)))
            picture = self._views.setdefault(view, held(lambda row: self._picture(row, view)))
            pictures = xp.asarray(np.array([picture(row) for row in rows.tolist()]))
        profiles, exposures = xp.asarray(self.profiles[rows]), xp.asarray(self.exposures[rows])
        return Frames(thumbnails, profiles, exposures, pictures)

    def distinct(self, rows: Indices) -> tuple[Indices, Indices]:
        """One of `rows` for each distinct picture, and the place of each of `rows` among those.

        They come in order of content, so that no later tie is broken by name or by position.
        """
        _, first, places = np.unique(self.digests[rows], return_index=True, return_inverse=True)
        return rows[first], places

    def _picture(self, row: int, view: View) -> Bytes:
        if row in self.unreadable:
            return np.zeros(view.shape, np.uint8)
        try:
            return self.reader(self.paths[row], view)
        except UnreadableError as error:
            if not self.paths[row].exists():  # a stand-in would be cached as its picture
                raise HdrGroupError(f"{self.paths[row]} can no longer be read: {error}") from error
            log.warning("%s is judged by its grey thumbnail alone: %s", self.paths[row].name, error)
            return view_of(Image.fromarray(self.thumbnails[row]), view)
