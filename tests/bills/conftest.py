import pytest

from tests.support import CAPTURES, DATA, load_sources
from tests.support.bills import HOSTILE, Site, ran
from tests.support.pools import source, written

# Its first job spans the end of March, and its second the night on which Europe's clocks change.
COMPOSED = (
    ran(1, "2026-03-31 20:00", "2026-04-01 02:00", group="physics.theory", CpusProvisioned=2,
        MemoryProvisioned=4096, RequestMemory=4000, ResidentSetSize_RAW=500 * 1024, RemoteUserCpu=10_800.0, RemoteSysCpu=0.0),
    ran(2, "2026-03-28 12:00", "2026-03-30 12:00", "bob", "bio", "lab01", GPUsProvisioned=1, MemoryProvisioned=1024),
    ran(3, "2026-03-10 00:00", "2026-03-10 10:00", "bob", "bio"),
    ran(4, "2026-03-10 00:00", "2026-03-10 05:00", machine="lab01", MemoryProvisioned=512),
    ran(5, "2026-05-10 00:00", "2026-05-10 01:00", HOSTILE, HOSTILE),
)  # fmt: skip


@pytest.fixture(scope="session")
def pools(tmp_path_factory):
    """No test changes this database."""
    folder = tmp_path_factory.mktemp("pools")
    return load_sources(
        folder / "pool.duckdb",
        [
            source(CAPTURES / "accounting", "accounting", zone="America/Chicago"),
            source(CAPTURES / "preempt-limits", "preempt-limits", zone="America/Chicago"),
            source(CAPTURES / "job-kinds/log/EventLog", "job-kinds"),
            source(CAPTURES / "crashes/log/EventLog", "crashes"),
            source(DATA / "cases/checkpoint-then-moved", "users-log"),
            written(folder, "composed", {"history": "".join(COMPOSED)}),
        ],
    )


@pytest.fixture
def site(pools, tmp_path):
    return Site(pools, tmp_path)
