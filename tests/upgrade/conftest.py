import pytest

from tests.upgrade.releases import RELEASES, unpack


@pytest.fixture(scope="session", params=RELEASES)
def commit(request):
    return request.param


@pytest.fixture(scope="session")
def released_tree(commit, tmp_path_factory):
    return unpack(commit, tmp_path_factory.mktemp(commit))
