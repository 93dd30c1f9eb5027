"""Make `drifting` and `ends` from a set of real brackets: derive.py BRACKETS OUT

Both keep the places of their source, so that a fold leaves a scene out of all three sets.
"""

import hashlib
import sys
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

STEP, TURN = 0.02, 1.0  # of the width, and the most degrees, from frame to frame


def moved(picture, offset, degrees, zoom):
    height, width = picture.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, zoom)
    matrix[:, 2] += offset * width
    return cv2.warpAffine(picture, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)


def drifting(frames, case, random):
    """One group that drifts or, for one steady bracket in four, two groups a step apart."""
    count = min(len(frames), random.choice([3, 3, 5]))
    frames = [frames[round(place)] for place in np.linspace(0, len(frames) - 1, count)]
    heading = random.uniform(0, 2 * np.pi)
    step = STEP * np.array([np.cos(heading), np.sin(heading)])
    if case == "tripod" and random.random() < 0.25:
        return "nudged", [[moved(f, side * step, 0, 1.05) for f in frames] for side in (-0.5, 0.5)]
    if random.random() < 0.3:  # the metered frame first, as many cameras shoot
        frames.insert(0, frames.pop(count // 2))
    turn, times = random.uniform(-TURN, TURN), np.arange(count) - (count - 1) / 2
    zoom = 1 + 5 * STEP * times[-1]
    return "drift", [
        [moved(f, t * step, t * turn, zoom) for f, t in zip(frames, times, strict=True)]
    ]


def ends(frames, case, random):
    return "ends", [[frames[0], frames[-1]]]


source, out = map(Path, sys.argv[1:])
manifest = pd.read_csv(source / "public_manifest.csv")
for make in (drifting, ends):
    folder, rows, random = out / make.__name__, [], np.random.default_rng(0)
    (folder / "images").mkdir(parents=True, exist_ok=True)
    for (name, place, case), group in manifest.groupby(["group_id", "place", "case"]):
        if len(group) < 3 or case not in ("tripod", "handheld", "moving-subject"):
            continue
        frames = sorted((cv2.imread(source / "images" / f) for f in group.filename), key=np.mean)
        kind, groups = make(frames, case, random)
        for number, pictures in enumerate(groups):
            for picture in pictures:
                jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes()
                filename = f"{hashlib.sha1(jpeg).hexdigest()}.jpg"
                (folder / "images" / filename).write_bytes(jpeg)
                rows.append((f"{name}-{number}", filename, place, kind))
    pd.DataFrame(rows, columns=manifest.columns).to_csv(folder / "public_manifest.csv", index=False)
