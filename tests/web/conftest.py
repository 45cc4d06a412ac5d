import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support import require
from tests.support.pages import load_site


@pytest.fixture(scope="session")
def site_db(tmp_path_factory):
    return load_site(tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="module")
def browser():
    require("chromium", "chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))
