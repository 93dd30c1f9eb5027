import pytest

import hdrgroup.grouping  # noqa: F401 (loads the fast BLAS before any test imports MLX)
from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.datasets.synthetic import render


@pytest.fixture(scope="session", autouse=True)
def scratch_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HDRGROUP_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def rendered(tmp_path_factory):
    """40 groups of rendered rooms, from a seed that the shipped weights never saw. Read only."""
    folder = tmp_path_factory.mktemp("rendered") / "rooms"
    render(folder, 40, 9001)
    return load_dataset(folder)
