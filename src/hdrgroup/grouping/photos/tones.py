"""Makes two exposures of one view look alike.

They differ by a tone curve that is unknown but never decreasing, so a point of the scene has the
same rank in both: brighter than the same share of its frame.
"""

import cv2
import numpy as np

from hdrgroup.grouping.arrays import Bytes, Floats, Mask

# Denser at the ends, where a nearly black or nearly white frame keeps all that it shows.
RANKS = (1 - np.cos(np.linspace(0, np.pi, 96))) / 2
SHARES = np.gradient(RANKS).astype(np.float32)  # of the frame, around each rank
LEVELS = np.arange(256, dtype=np.float32)


def tone_profile(thumbnail: Bytes) -> tuple[Floats, float]:
    """The grey level at each of RANKS, and the log odds of the mean level."""
    shares = cv2.calcHist([thumbnail], [0], None, [256], [0, 256]).ravel() / thumbnail.size
    below = np.concatenate([[0], np.cumsum(shares, dtype=np.float64)])
    profile = np.interp(RANKS.clip(1e-5, 1 - 1e-5), below, np.arange(257) - 0.5)
    mean = float((shares * LEVELS).sum())
    return profile.astype(np.float32), float(np.log((mean + 0.5) / (255.5 - mean)))


def average(by_rank: Floats | Mask) -> Floats:
    """The mean over the frame of (n, len(RANKS)) values."""
    return np.asarray((by_rank * SHARES).sum(1))


def common_profile(dark: Floats, bright: Floats) -> Floats:
    """The profile that rises, between any two ranks, as much as the flatter of the two does.

    Whatever either frame clips is flat in it, and neither frame's noise is stretched.
    """
    rises = np.minimum(np.diff(dark, prepend=dark[:, :1]), np.diff(bright, prepend=bright[:, :1]))
    return np.cumsum(rises, axis=1, dtype=np.float32)


def retone(thumbnails: Bytes, profiles: Floats, targets: Floats) -> Floats:
    """Give each thumbnail its target profile, and smooth away the finest noise."""
    retoned = np.empty(thumbnails.shape, np.float32)
    for thumbnail, profile, target, out in zip(thumbnails, profiles, targets, retoned, strict=True):
        curve = np.interp(LEVELS, profile, target).astype(np.float32)
        cv2.GaussianBlur(cv2.LUT(thumbnail, curve), (3, 3), 0, out)
    return retoned
