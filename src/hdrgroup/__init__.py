"""Groups unsorted photos into HDR brackets."""

from collections.abc import Iterable, Sequence
from os import PathLike

from hdrgroup.errors import HdrGroupError

__all__ = ["HdrGroupError", "group_images", "group_with_confidence"]


def group_images(
    image_paths: Iterable[str | PathLike[str]], overrides: Sequence[str] = ()
) -> list[list[str]]:
    """Partition photos by composition, and return groups of base names, each dark to bright.

    `overrides` are settings, as in `["device=cpu"]`. A file that cannot be read is alone in its
    group, with a warning on the `hdrgroup` logger.
    """
    return [names for names, _ in group_with_confidence(image_paths, overrides)]


def group_with_confidence(
    image_paths: Iterable[str | PathLike[str]], overrides: Sequence[str] = ()
) -> list[tuple[list[str], float]]:
    """The groups of `group_images`, each with the probability that it is exactly right."""
    from hdrgroup.api import group_names  # MLX and OpenCV load on first use, not on import

    return group_names(image_paths, overrides)
