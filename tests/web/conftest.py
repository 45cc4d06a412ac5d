import pytest

from tests.support.pages import load_site


@pytest.fixture(scope="session")
def site_db(tmp_path_factory):
    return load_site(tmp_path_factory.mktemp("site"))
