import pytest

from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.errors import HdrGroupError


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "public_manifest.csv").write_bytes(text.encode(encoding))
        return load_dataset(tmp_path)

    (tmp_path / "images").mkdir()
    for name in ("a.jpg", "é, b.jpg", " c.jpg"):
        (tmp_path / "images" / name).touch()
    return load


@pytest.mark.parametrize(
    "text",
    [
        'group_id,filename\n01,a.jpg\nNA,"é, b.jpg"\n',
        'group_id,filename\n01,a.jpg\nNA,"e\u0301, b.jpg"\n',
        "\ufeffFile Name;Group ID;;\r\na.jpg;01;;\r\n;;;\r\né, b.jpg;NA;;\r\n",
        "sep=\t\nMy shoot, 2026\n\n\tGROUP_ID\tfilename\n\t01\ta.jpg\n\tNA\té, b.jpg",
        'group_id, filename, note\n01 , a.jpg , x\ngroup_id, filename\nNA, "é, b.jpg"\n01,a.jpg\n',
    ],
)
def test_a_spreadsheets_manifest_reads_like_a_clean_one(load, tmp_path, text):
    dataset = load(text)
    assert dataset.filenames == ("a.jpg", "é, b.jpg")
    assert dataset.paths == tuple(tmp_path / "images" / name for name in dataset.filenames)
    assert dataset.group == dataset.place == ("01", "NA")
    assert dataset.case == ("", "")


def test_places_and_cases_are_read(load):
    dataset = load("group_id,filename,place,case\n1,a.jpg,hall,tripod\n2, c.jpg,,\n")
    assert dataset.filenames == ("a.jpg", " c.jpg")
    assert (dataset.place, dataset.case) == (("hall", "2"), ("tripod", ""))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("group_id,filename\n1,a.jpg\n1,A.JPG\n", "line 3: A.JPG is not in"),
        ("group_id,filename\n1,../public_manifest.csv\n", "is not in"),
        ("group_id,filename\n1,a.jpg\n2,a.jpg\n", "lines 2 and 3: a.jpg is in two groups"),
        ("label,filename\n1,a.jpg\n", "no group_id column"),
        ("group_id,filename,Filename\n1,a.jpg,b.jpg\n", "more than one filename"),
        ("group_id,filename\n,a.jpg\n", "line 2: no group_id"),
        ("group_id,filename\n1,é, b.jpg\n", "line 2: more cells"),
        ('group_id,filename\n1,"a.jpg\n2,c.jpg\n', "line 2: a quote"),
        ("group_id,filename\n", "no rows"),
    ],
)
def test_a_fault_is_named(load, text, cause):
    with pytest.raises(HdrGroupError, match=cause):
        load(text)


def test_another_encoding_is_named(load):
    with pytest.raises(HdrGroupError, match="UTF-8"):
        load("group_id,filename\n1,a.jpg\n", "utf-16")


def test_a_folder_with_no_manifest_is_named(tmp_path):
    with pytest.raises(HdrGroupError, match="not a data set"):
        load_dataset(tmp_path)
