"""The few operations that exist twice: in OpenCV for NumPy arrays, and batched for MLX arrays.

Every formula above them is written once, for either kind. `opencv.py` says what each one does.
"""

from typing import TYPE_CHECKING

import numpy as np

from hdrgroup.grouping.arrays import Array
from hdrgroup.grouping.pixels import batched, opencv

if TYPE_CHECKING:
    from types import ModuleType


def primitives(array: Array) -> "ModuleType":
    return opencv if isinstance(array, np.ndarray) else batched
