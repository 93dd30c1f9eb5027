"""Does a second look, in colour at 768x512 and with SIFT, decide doubtful links better?

It compares the merge model's odds alone with those odds and the second look, both refitted and
cross-validated by place on the doubtful links of the data sets given. Nothing fitted here ships.
"""

import time

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.grouping import group_photos
from hdrgroup.objectives import script

DOUBT = 4.0  # log odds
SIZE, TILES = (768, 512), (24, 16)


def look(first_path, second_path):
    colours = [cv2.resize(cv2.imread(str(path)), SIZE) for path in (first_path, second_path)]
    greys = [cv2.createCLAHE(8).apply(cv2.cvtColor(each, cv2.COLOR_BGR2GRAY)) for each in colours]
    motion, inliers, residual = match(*greys)
    colours[1], greys[1] = (
        cv2.warpPerspective(each, motion, SIZE, borderMode=cv2.BORDER_REPLICATE)
        for each in (colours[1], greys[1])
    )
    a, b = map(edges, greys)
    strength = pooled(np.abs(a) * np.abs(b))
    agreement = pooled((a * b.conj()).real) / (strength + 0.05)
    lit = np.all([(each.min(2) > 15) & (each.max(2) < 245) for each in colours], 0)
    hues = [each / (each.sum(2, keepdims=True) + 1.0) for each in colours]
    tint = pooled((hues[0] - hues[1]) * lit[..., None])
    tint = np.abs(tint - np.median(tint, (0, 1))).sum(2)
    worst = [cv2.blur(each, (3, 4)).max() for each in (strength * (1 - agreement), tint)]
    spread = [np.median(tint), inliers, residual, *worst]
    return [*np.percentile(agreement, [5, 50, 95]), *np.log(np.array(spread) + 0.003)]


def match(first, second):
    """The homography from the second frame to the first, its inliers and their median error."""
    (points_a, a), (points_b, b) = (
        cv2.SIFT_create(600).detectAndCompute(each, None) for each in (first, second)
    )
    if min(len(points_a), len(points_b)) >= 12:
        matches = cv2.BFMatcher(crossCheck=True).match(a, b)
        ends = np.float32([(points_b[m.trainIdx].pt, points_a[m.queryIdx].pt) for m in matches])
        if len(ends) >= 12:
            motion, kept = cv2.findHomography(ends[:, 0], ends[:, 1], cv2.RANSAC, 3)
            if motion is not None and kept.sum() >= 12:
                ends = ends[kept.ravel() > 0]
                errors = cv2.perspectiveTransform(ends[None, :, 0], motion)[0] - ends[:, 1]
                return motion, len(ends), np.median(np.hypot(*errors.T))
    return np.eye(3), 1, 3


def edges(grey):
    """Each pixel's edge at double its angle, so that its sign does not matter."""
    grey = cv2.GaussianBlur(grey.astype("f4"), (0, 0), 1.2)
    slope = cv2.Sobel(grey, -1, 1, 0) + 1j * cv2.Sobel(grey, -1, 0, 1)
    return slope**2 / (np.abs(slope) ** 2 + 200)


def pooled(plane):
    return cv2.resize(plane.astype("f4"), TILES, interpolation=cv2.INTER_AREA)


rows, same, places, seconds = [], [], [], 0.0
for dataset in map(load_dataset, script.datasets()):
    found = group_photos(dataset.paths, script.settings())
    decisions = found.clustering.decisions
    start = time.process_time()
    for (first, second), odds in zip(
        found.graph.rows[decisions.links], decisions.odds, strict=True
    ):
        if abs(odds) < DOUBT:
            rows.append([odds, *look(dataset.paths[first], dataset.paths[second])])
            same.append(dataset.group[first] == dataset.group[second])
            places.append(dataset.place[first])
    seconds += time.process_time() - start

script.report(links=len(rows), milliseconds_each=1000 * seconds / len(rows))
for name, inputs in (("odds", np.array(rows)[:, :1]), ("second_look", np.array(rows))):
    model = make_pipeline(StandardScaler(), LogisticRegression())
    chances = cross_val_predict(
        model, inputs, same, groups=places, cv=GroupKFold(5), method="predict_proba"
    )[:, 1]
    wrong = ((chances > 0.5) != same).sum()
    script.report(**{f"{name}.wrong": wrong, f"{name}.log_loss": log_loss(same, chances)})
