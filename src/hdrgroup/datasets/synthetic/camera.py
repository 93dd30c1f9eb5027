"""Turns radiance into JPEG frames through a lens, a sensor and a tone curve."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from hdrgroup.datasets.synthetic.scene import Array, Size, amplify, grey, shrink, size_of

LONG_SIDE = 1024
MARGIN = 36  # pixels of radiance round the frame, for shake to reveal
HEADROOM = 2.0  # the sensor saturates at this multiple of nominal white
# The share of a frame that may clip. Shake and noise use up the rest, to 99.9% and 98%.
MOST_DARK, MOST_BRIGHT = 0.998, 0.965


@dataclass(frozen=True)
class Camera:
    size: Size
    curve: Array  # (256,) uint8: square root of the sensor's signal to output level
    saturation: float
    local_tone: float  # 0 for a purely global curve
    veil: float  # share of the light that spreads over the whole frame
    bloom: float  # share that spreads round its source
    vignette: float  # stops lost in the corners
    blur: float  # pixels
    sharpen: float
    shot_noise: float  # in levels, at any brightness
    read_noise: float  # as a share of white
    colour_drift: float  # stops between frames
    quality: int

    @property
    def canvas(self) -> Size:
        return self.size[0] + 2 * MARGIN, self.size[1] + 2 * MARGIN

    def through_lens(self, radiance: Array) -> Array:
        """Add glare, vignetting and blur. They are linear, so one pass serves a whole bracket."""
        small = shrink(radiance, 8)
        near, far = (cv2.GaussianBlur(small, (0, 0), sigma) for sigma in (1.2, 6))
        glare = self.bloom * (near + 0.7 * far) + self.veil * np.float32(cv2.mean(small)[:3])
        sharp = cv2.GaussianBlur(radiance, (5, 5), self.blur)
        x, y = np.meshgrid(np.linspace(-1, 1, 32), np.linspace(-1, 1, 32))
        falloff = np.exp2(-self.vignette * (x**2 + y**2) / 2)
        return amplify(cv2.add(sharp, cv2.resize(glare, size_of(radiance))), falloff)

    def develop(self, light: Array, stops: float, rng: Generator | None = None) -> Array:
        """Expose `light`, of any size, to 8-bit BGR. Without `rng` the frame has no noise."""
        gain = 2.0**stops
        if self.local_tone:
            light = amplify(light, self._dodge_and_burn(light, gain))
        to_levels = 255 / HEADROOM**0.5
        if rng is None:
            levels = cv2.convertScaleAbs(cv2.sqrt(np.maximum(light * gain, 0)), alpha=to_levels)
        else:
            signal = cv2.addWeighted(light, gain, _grain(light, rng), self.read_noise, 0)
            root = cv2.sqrt(cv2.threshold(signal, 0, HEADROOM * 2, cv2.THRESH_TOZERO)[1])
            # Shot noise has the same spread everywhere once the square root is taken.
            noisy = cv2.addWeighted(root, to_levels, _grain(light, rng), self.shot_noise, 0)
            levels = cv2.convertScaleAbs(cv2.threshold(noisy, 255, 0, cv2.THRESH_TRUNC)[1])
        mix = self.saturation * np.eye(3) + (1 - self.saturation) * np.array([0.11, 0.59, 0.3])
        return cv2.transform(cv2.LUT(levels, self.curve), mix)

    def jpeg(self, light: Array, stops: float, rng: Generator) -> bytes:
        balance = np.exp2(rng.normal(0, self.colour_drift, 3) * [1, 0, 1])
        frame = self.develop(cv2.transform(light, np.diag(balance)), stops, rng)
        if self.sharpen:
            soft = cv2.GaussianBlur(frame, (3, 3), 0)
            frame = cv2.addWeighted(frame, 1 + self.sharpen, soft, -self.sharpen, 0)
        return cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, self.quality])[1].tobytes()

    def usable_stops(self, light: Array) -> tuple[float, float]:
        """The shortest and longest exposures that leave enough of the picture to place it."""
        sample = np.ascontiguousarray(
            light[2 * MARGIN : -2 * MARGIN : 6, 2 * MARGIN : -2 * MARGIN : 6]
        )
        area = np.prod(size_of(sample)) * 36 / np.prod(self.size)  # the rest may be shaken away
        stops = np.arange(-16, 16, 0.25).tolist()

        def shows_light(exposure: float) -> bool:
            lit = grey(self.develop(sample, exposure)) > int(self.curve[0]) + 12
            return bool(lit.mean() * area >= 1 - MOST_DARK)

        def is_burnt(exposure: float) -> bool:
            kept = grey(self.develop(sample, exposure)) < 245
            return bool(kept.mean() * area < 1 - MOST_BRIGHT)

        first = min(bisect_left(stops, True, key=shows_light), len(stops) - 1)
        last = max(bisect_left(stops, True, key=is_burnt) - 1, first)
        return stops[first], stops[last]

    def _dodge_and_burn(self, light: Array, gain: float) -> Array:
        coarse = cv2.resize(light, (96, 64), interpolation=cv2.INTER_NEAREST)
        level = cv2.GaussianBlur(np.clip(grey(coarse) * gain, 0, HEADROOM), (0, 0), 3)
        return np.asarray(((level + 0.03) / 0.25) ** -self.local_tone)


def draw_camera(rng: Generator) -> Camera:
    short_side = int(rng.choice([683, 768, 576], p=[0.76, 0.2, 0.04]))
    grainy = rng.uniform(2, 4) if rng.random() < 0.15 else 1.0
    return Camera(
        size=(short_side, LONG_SIDE) if rng.random() < 0.08 else (LONG_SIDE, short_side),
        curve=_draw_curve(rng),
        saturation=rng.uniform(0.85, 1.3),
        local_tone=rng.uniform(0.1, 0.35) if rng.random() < 0.2 else 0.0,
        veil=10 ** rng.uniform(-3, -1.5),
        bloom=10 ** rng.uniform(-2.5, -1.2),
        vignette=rng.uniform(0, 1.2),
        blur=rng.uniform(0.5, 1.0),
        sharpen=rng.uniform(0.3, 1.5) if rng.random() < 0.6 else 0.0,
        shot_noise=rng.uniform(0.3, 1.3) * grainy,
        read_noise=10 ** rng.uniform(-4.3, -3.3) * grainy,
        colour_drift=rng.uniform(0.02, 0.1) if rng.random() < 0.35 else 0.005,
        quality=int(rng.integers(65, 96)),
    )


def _draw_curve(rng: Generator) -> Array:
    signal = np.linspace(0, 1, 256) ** 2 * HEADROOM
    hardness = rng.choice([1.5, 2.5, 4, 20])  # of the shoulder: 20 is a plain clip
    rolled = signal / (1 + signal**hardness) ** (1 / hardness)
    toe, power = rng.uniform(0.002, 0.02), 1 / rng.uniform(1.9, 2.7)
    level = (rolled + toe) ** power - toe**power
    level /= level[-1]
    level += rng.uniform(0, 0.8) * (level**2 * (3 - 2 * level) - level)
    black = rng.choice([0, rng.uniform(-0.04, 0), rng.uniform(0, 0.04)], p=[0.6, 0.25, 0.15])
    return np.asarray(np.clip(black + (1 - black) * level, 0, 1) * 255 + 0.5, np.uint8)


@cache
def _grain_sheet() -> Array:
    rng, side = np.random.default_rng(0), LONG_SIDE + 256
    colour = cv2.resize(rng.standard_normal((side // 2, side // 2, 3), np.float32), (side, side))
    return np.asarray(0.9 * rng.standard_normal((side, side, 1), np.float32) + 0.7 * colour)


def _grain(like: Array, rng: Generator) -> Array:
    """A random window on one sheet of noise, which is far cheaper than fresh numbers."""
    top, left = rng.integers(256, size=2)
    return _grain_sheet()[top : top + like.shape[0], left : left + like.shape[1]]
