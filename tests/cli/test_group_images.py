import pytest

from hdrgroup import HdrGroupError, group_images, group_with_confidence


def test_it_takes_any_paths_and_settings(shoot):
    images, groups = shoot
    paths = [*images.iterdir(), str(images / "a.jpg")]
    assert sorted(group_images(paths, ["device=cpu", "workers=1"])) == groups


def test_the_same_groups_come_with_a_confidence(shoot):
    images, groups = shoot
    rated = group_with_confidence([*images.iterdir(), images / "gone.jpg"])
    assert rated.pop() == (["gone.jpg"], 0)
    assert sorted(names for names, _ in rated) == groups
    assert all(0.5 < confidence <= 1 for _, confidence in rated)


def test_no_photo_and_one_photo(shoot):
    assert group_images([]) == []
    assert group_images([shoot[0] / "a.jpg"]) == [["a.jpg"]]


def test_a_missing_file_is_alone_with_a_warning(tmp_path, caplog):
    assert group_images([tmp_path / "gone.jpg"]) == [["gone.jpg"]]
    assert "gone.jpg" in caplog.text


@pytest.mark.parametrize(
    ("paths", "cause"), [("folder", "a list"), (["a/1.jpg", "b/1.jpg"], "2 files are named 1.jpg")]
)
def test_an_ambiguous_request_is_refused(paths, cause):
    with pytest.raises(HdrGroupError, match=cause):
        group_images(paths)
