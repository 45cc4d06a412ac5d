import shutil

import pytest

from tests.support import CAPTURES
from tests.support.bills import BY_THE_SECOND, Site
from tests.support.driving import empty_database


@pytest.fixture
def site(db, tmp_path):
    """An empty database, at whose rates the capture `accounting` costs 898."""
    db.write_bytes(empty_database())
    return Site(db, tmp_path).set(f"charge_lost_work = true\n{BY_THE_SECOND}")


@pytest.fixture
def capture(tmp_path):
    return shutil.copytree(CAPTURES / "accounting", tmp_path / "accounting")
