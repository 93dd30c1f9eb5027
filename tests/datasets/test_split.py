import pytest
from PIL import ImageOps

from hdrgroup.cli import main
from hdrgroup.datasets.manifest import MANIFEST, load_dataset


def write_set(folder, rows):
    (folder / "images").mkdir(parents=True)
    for _, name, _ in rows:
        (folder / "images" / name).write_text(name)
    lines = ["group_id,filename,place", *(",".join(map(str, row)) for row in rows)]
    (folder / MANIFEST).write_text("\n".join(lines))
    return folder


@pytest.fixture
def whole(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_set(tmp_path / "whole", [(n // 2, f"{n}.jpg", f"room{n // 4}") for n in range(80)])


def split(*words):
    return main(["data", "split", *words])


def labels(*datasets):
    rows = (
        zip(d.filenames, d.group, d.place, d.corrected or d.group, strict=True) for d in datasets
    )
    return sorted(row for each in rows for row in each)


def test_every_photo_goes_to_one_side_with_its_labels_and_errata(whole, tmp_path):
    moves = "".join(f"{group},*,move,{group + 20}\n" for group in range(0, 20, 2))
    (whole / "errata.csv").write_text(
        f"group_id,filename,action,new_group_id\n{moves}1,2.jpg,exclude,\n"
    )
    assert split("whole", "train", "test") == 0
    train, test = load_dataset(tmp_path / "train"), load_dataset(tmp_path / "test")
    assert (len(train), len(test)) == (24, 56)
    assert labels(train, test) == labels(load_dataset(whole))
    assert not set(train.place) & set(test.place)
    assert not set(train.with_errata().group) & set(test.with_errata().group)
    assert all(path.read_text() == path.name for path in train.paths + test.paths)


def test_lookalikes_stay_together_where_no_place_is_named(tmp_path, bracket, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_set(tmp_path / "whole", [(n, f"{n}.jpg", "") for n in range(16)])
    for n in range(16):
        (frame,) = bracket(n // 2, [0])
        ImageOps.crop(frame, n % 2 * 2).save(f"whole/images/{n}.jpg")
    assert split("whole", "train", "test", "--share", "0.25") == 0
    parts = load_dataset(tmp_path / "train"), load_dataset(tmp_path / "test")
    assert [len(part) for part in parts] == [4, 12]
    assert all(part.place[::2] == part.place[1::2] for part in parts)


def test_the_same_command_resumes_and_another_is_refused(whole, tmp_path, capsys):
    assert split("whole", "train", "test") == 0
    test = load_dataset(tmp_path / "test")
    for path in test.paths[0], tmp_path / "test" / MANIFEST:
        path.unlink()
    assert split("whole", "train", "test") == 0
    assert split("whole", "train", "test", "--share", "0.5") == 2
    assert "holds other data" in capsys.readouterr().err
    assert load_dataset(tmp_path / "test") == test


def test_a_sealed_set_a_repeated_folder_and_a_bad_share_are_refused(whole, tmp_path, capsys):
    assert split("whole", "train", "./train") == split("whole", "whole", "test") == 2
    assert split("whole", "train", "test", "--share", "30") == 2
    assert main(["data", "seal", "whole"]) == 0
    assert split("whole", "train", "test") == 2
    assert "would open its sealed part" in capsys.readouterr().err
    assert [*tmp_path.iterdir()] == [whole]
