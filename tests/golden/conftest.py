import pytest

from tests.golden.release import RELEASES


@pytest.fixture(params=RELEASES, ids=lambda release: release.version)
def release(request):
    return request.param


@pytest.fixture
def logs(release, tmp_path):
    return release.unpack("logs", tmp_path)
