import re
from collections import Counter

from hdrgroup.fingerprints import PACKAGE


def test_no_two_classes_have_one_name():
    source = "\n".join(path.read_text() for path in PACKAGE.rglob("*.py"))
    counts = Counter(re.findall(r"(?m)^class ([A-Z]\w*)", source))
    assert counts["Settings"] == 1
    assert [name for name in counts if counts[name] > 1] == []
