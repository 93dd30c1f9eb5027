"""What a photographer should look at before an export goes to a merger."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import multimode

from hdrgroup.shoots.captures import Capture
from hdrgroup.shoots.layout import SINGLES, Folders, Options
from hdrgroup.shoots.ordering import exposures, one_exposure, split_repeats
from hdrgroup.shoots.pictures import read_size


def remarks(folders: Folders, captures: Mapping[Path, Capture], options: Options) -> Iterator[str]:
    brackets = {folder: frames for folder, frames in folders.items() if folder != SINGLES}
    lengths = Counter(len(frames) for frames in brackets.values() if frames[1:])
    usual = max((n for n in lengths if 2 * lengths[n] >= lengths.total()), default=0)
    for folder, frames in brackets.items():
        shots, count = exposures(frames, captures), len(frames)
        has = f"{folder} has {count} frame{'s' * (count > 1)}"
        due = options.frames or shots[0].length or (usual if count > 1 or shots[0].bracketed else 0)
        if count > 1 and one_exposure(shots):
            yield f"{has} of one exposure, so it is no bracket"
        elif not (options.split_repeats or options.frames) and split_repeats(frames, captures)[1:]:
            yield f"{has} that were not shot as one bracket: --split-repeats parts them"
        elif due and count != due:
            yield f"{has} where {due} were expected"
        paths = [options.chosen(frame)[0] for frame in frames if count > 1]
        sizes = {path: size for path in paths if (size := read_size(path))}
        width, height = max(multimode(sizes.values()), default=(0, 0))
        for path, size in sizes.items():
            if size != (width, height):
                remedy = "turn it back" if size == (height, width) else "split it off in the review"
                yield (
                    f"{path.name} has {size[0]} x {size[1]} pixels and the rest of {folder} "
                    f"{width} x {height}: mergers refuse that, so {remedy}"
                )
