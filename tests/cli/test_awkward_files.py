"""Files as photographers bring them, all in one run of `solution.py`."""

import shutil
import struct
import zlib
from types import SimpleNamespace

import pytest

CLUTTER = ["._IMG_1.JPG", ".DS_Store", "Thumbs.db", "IMG_1.xmp"]
NAMES = [" living room, 1.JPG", 'say "cheese".JPEG', "façade.Jpg"]
BROKEN = ["half.jpg", "empty.jpg", "dangling.jpg", "oversized.png", "thread.png"]


def black_png(width, height):
    """A whole, valid PNG at one bit a pixel, which is small on disk however large it is."""

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress(bytes((width // 8 + 1) * height), 1)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(pixels) + chunk(b"IEND")


@pytest.fixture(scope="module")
def result(tmp_path_factory, bracket, formats, solve, read_groups):
    images, out = tmp_path_factory.mktemp("images"), tmp_path_factory.mktemp("out")
    for seed, (name, save) in enumerate(formats.items()):
        dark, middle, bright = bracket(seed)
        dark.save(images / f"{name}.dark.jpg")
        save(middle, images / name)
        bright.save(images / f"{name}.bright.jpg")
    for name, frame in zip(NAMES, bracket(100), strict=True):
        frame.save(images / name)
    bracket(101)[1].save(images / "twin 1.jpg")
    shutil.copy(images / "twin 1.jpg", images / "twin 2.jpg")
    for name in CLUTTER:
        (images / name).write_bytes(b"\x00\x05\x16\x07")
    (images / "folder.jpg").mkdir()
    whole = (images / NAMES[0]).read_bytes()
    (images / "half.jpg").write_bytes(whole[: len(whole) // 2])
    (images / "empty.jpg").touch()
    (images / "dangling.jpg").symlink_to("nowhere")
    (images / "oversized.png").write_bytes(black_png(24_000, 24_000))
    (images / "thread.png").write_bytes(black_png(100_000_000, 1))

    done = solve(images, out)
    assert done.returncode == 0, done.stderr
    warnings = [line for line in done.stderr.splitlines() if line.startswith("warning: ")]
    return SimpleNamespace(groups=read_groups(out / "predictions.csv"), warnings=warnings)


def test_clutter_is_not_taken_for_photos(result, formats):
    names = [name for group in result.groups for name in group]
    assert not {*CLUTTER, "folder.jpg"} & set(names)
    assert len(names) == 3 * len(formats) + len(NAMES) + 2 + len(BROKEN)


def test_names_are_written_back_exactly(result):
    assert NAMES in result.groups


def test_any_format_joins_its_bracket_in_order(result, formats):
    for name in formats:
        assert [f"{name}.dark.jpg", name, f"{name}.bright.jpg"] in result.groups


@pytest.mark.parametrize("name", BROKEN)
def test_an_unreadable_file_is_alone_with_a_warning(result, name):
    assert [name] in result.groups
    assert sum(name in warning for warning in result.warnings) == 1
    assert len(result.warnings) == len(BROKEN)


def test_copies_are_one_group(result):
    assert ["twin 1.jpg", "twin 2.jpg"] in [sorted(group) for group in result.groups]
