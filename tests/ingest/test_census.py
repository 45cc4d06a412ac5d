"""Taking the census, and reading dumps. The pools' answers were recorded from both versions."""

import gzip
import json
import re
import socket
from contextlib import closing
from pathlib import Path

import pytest

from poolwatch.ingest.census.taking import Taker
from poolwatch.ingest.census.writing import CensusFile
from tests.support import (
    CAPTURES,
    DATA,
    contents,
    count,
    eventually,
    failure,
    load,
    load_pools,
    metric,
    metrics,
    parse,
    rows,
)
from tests.support.recorded_daemons import census_of

VERSIONS = "23.9", "25.14"
NOON = 1_798_718_400
STATUS, QUEUE = (
    gzip.decompress((CAPTURES / f"scarce-kinds/ads/1798701553.{name}.gz").read_bytes()).decode()
    for name in ("status", "queue")
)


def live(version):
    return DATA / "census" / f"live-{version}"


def write(path, *censuses):
    with closing(CensusFile(path)) as file:
        for number, answers in enumerate(censuses):
            file.write(NOON + 60 * number, answers)
    return path


@pytest.fixture(scope="module")
def pools(tmp_path_factory):
    folder, paths = tmp_path_factory.mktemp("census"), {}
    for version in VERSIONS:
        with pytest.MonkeyPatch.context() as patch:
            paths[f"asked {version}"] = [write(folder / version, census_of(live(version), patch))]
        paths[f"dumped {version}"] = list(live(version).glob("[qs]*.json.gz"))
        paths[f"run {version}"] = [live(version) / "census.gz"]
    return load_pools(folder / "db", paths)


def slots_that_fit(version):
    """By -better-analyze. There are four slots."""
    text = gzip.decompress((live(version) / "better-analyze.gz").read_bytes()).decode()
    for job, said in re.findall(r"### .* (\d+\.\d+)\n((?:(?!###).*\n)*)", text):
        refusals = re.findall(r"(\d+) (?:slots )?(?:are rejected by|reject) your job", said)
        yield job, 4 - sum(map(int, refusals))


@pytest.mark.parametrize("way", ["asked", "dumped"])
@pytest.mark.parametrize("version", VERSIONS)
def test_we_agree_with_better_analyze_on_what_fits_each_idle_job(pools, version, way):
    query = f"""
        select cluster_id || '.' || job.proc_id, cause, detail
        from jobs as job join derived_census_causes as found using (pool, schedd, cluster_id)
        where pool = '{way} {version}' and status = 'idle'
            and coalesce(job.proc_id between found.proc_id and last_proc_id, true)
    """
    ours = {
        job: 0 if cause == "no_match" else int(re.search(r"fits (\d+) slot", detail)[1])
        for job, cause, detail in rows(pools, query)
    }
    theirs = dict(slots_that_fit(version))
    assert len(theirs) == 26
    # No cycle has yet told the schedd that wn02 reads this job's `Lab`, so a dump does not keep it.
    assert ours == {job: n for job, n in theirs.items() if (way, job) != ("dumped", "5.0")}


@pytest.mark.parametrize("way", ["asked", "dumped"])
@pytest.mark.parametrize("version", VERSIONS)
def test_the_clause_that_fails_and_whose_it_is(pools, version, way):
    query = f"""
        select distinct cluster_id, detail, blocked_by from derived_census_causes
        where pool = '{way} {version}' and cause = 'no_match' order by 1
    """
    assert rows(pools, query) == [
        (3, "wn03.example.org's START takes only grid001's jobs.", "wn03.example.org"),
        (4, "It asks for 16 cores, and the largest machine has 8.", None),
        (7, "The job requires HasSingularity, which no machine meets.", None),
        (8, "It asks for 9 cores, and the largest machine has 8.", None),
    ]
    held = f"select proc_id from jobs where pool = '{way} {version}' and status = 'held' order by 1"
    assert rows(pools, held) == [(5,), (9,)]


def test_no_argument_environment_or_claim_id_is_kept(pools):
    assert b"hunter2" in gzip.decompress((live("25.14") / "queue.json.gz").read_bytes())
    stored = str(contents(pools)["raw_census"])
    assert "Requirements" in stored
    assert not re.search(r"(?i)hunter2|claimid|\bargs|environment", stored)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_restarted_collector_and_a_stopped_schedd_lose_no_machine_and_no_job(pools, version):
    where = f"where pool = 'run {version}'"
    gaps = rows(pools, f"select source, ended_at is not null from gaps {where} order by started_at")
    assert gaps == [("census of machines", True), ("census of cm.example.org", True)]
    assert count(pools, f"derived_censuses {where} and not is_whole") > 0
    ends = f"select count(*) from (select until from machines {where} except select since from machines {where})"
    assert rows(pools, ends) == [(1,)]
    assert rows(
        pools, f"select count(*) from waits {where} and cluster_id = 4 and ended_at is null"
    ) == [(1,)]
    unmatched = f"select distinct cluster_id from waits {where} and cause = 'no_match' order by 1"
    assert rows(pools, unmatched) == [(3,), (4,), (7,), (8,)]
    starts = f"select start from machines {where} and machine like 'wn03%' group by 1 order by min(since)"
    assert rows(pools, starts) == [('Owner == "grid001"',), ("true",)]


def test_a_schedd_that_fails_costs_only_its_queue_and_changes_alone_are_written(
    db, logs, monkeypatch
):
    whole = census_of(live("25.14"), monkeypatch)
    without_queue = census_of(live("25.14"), monkeypatch, failing=["Schedd"])
    lines = write(logs / "census", whole, whole, without_queue).read_text().splitlines()
    later = {line["kind"] for line in map(json.loads, lines) if line["time"] == NOON + 60}
    assert later == {"census_taken"}
    assert rows(load(db, logs), "select count(*), count(status) from jobs") == [(28, 28)]
    unmatched = "select distinct cluster_id from blockers where cause = 'no_match' order by 1"
    assert rows(db, unmatched) == [(3,), (4,), (7,), (8,)]
    page = metrics(db, at="2026-12-31 12:02:30")
    assert metric(page, "htcondor_census_failing", daemon="cm.example.org") == 1
    assert metric(page, "htcondor_census_failing", daemon="collector") == 0
    assert metric(page, "htcondor_capacity_installed", resource="cores") == 8 + 2 + 4


def test_a_census_that_has_not_all_landed_takes_nothing_away(db, logs, monkeypatch):
    whole = census_of(live("25.14"), monkeypatch)
    lines = write(logs / "census", whole).read_text().splitlines(keepends=True)
    again = [line.replace(str(NOON), str(NOON + 60)) for line in lines]
    (logs / "census").write_text("".join(lines + again[:5]))
    assert rows(load(db, logs), "select count(*), count(until) from machines") == [(3, 0)]
    assert rows(db, "select source from gaps") == [("census of machines",)]


def test_a_census_that_cannot_be_written_is_an_error(monkeypatch):
    file = CensusFile(Path("/dev/full"), rotates=False)
    with pytest.raises(OSError, match="No space"):
        file.write(NOON, census_of(live("25.14"), monkeypatch))


@pytest.fixture
def silent_collector():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"127.0.0.1:{server.getsockname()[1]}"


def test_a_collector_that_hangs_is_given_up_on(silent_collector):
    [answer] = Taker(silent_collector, 2).take()
    assert answer.failure == "the collector gave no answer in 2 s"


def test_the_command_and_the_service_tell_of_a_collector_that_is_down(db, tmp_path, start):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        assert "the collector could not be asked" in failure(
            "census", "--collector", address, "--db", db
        )
        (config := tmp_path / "poolwatch.toml").write_text(
            f'census_minutes = 1\ncollector = "{address}"'
        )
        service = start("run", "--config", config, "--db", db, "--listen", "127.0.0.1:0")
        eventually(lambda: service.metric("htcondor_census_failing", daemon="collector"), 1)


@pytest.mark.parametrize(
    "changed",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff\n" + text.replace("\n\n", "\n\n\n"),
        lambda text: text.replace("\nLastHeardFrom", "\nlastheardfrom").replace(
            "\nServerTime", "\nSERVERTIME"
        ),
    ],
)
@pytest.mark.parametrize("dump", [STATUS, QUEUE], ids=["status", "queue"])
def test_a_dump_as_users_have_it_gives_the_same_events(dump, changed):
    assert [e.id for e in parse(changed(dump))] == [e.id for e in parse(dump)] != []


def test_dumps_that_were_added_to_one_file_each_have_their_own_time():
    later = re.sub(r"(LastHeardFrom = )17987015", r"\g<1>17987018", STATUS)
    taken = [e for e in parse(STATUS + later) if e.kind == "census_taken" and e.part == "machines"]
    assert (taken[1].time - taken[0].time).total_seconds() == 300


@pytest.mark.parametrize(
    ("dump", "attribute"),
    [
        (STATUS, "TotalSlotMemory"),
        (STATUS, "LastHeardFrom"),
        (QUEUE, "Requirements"),
        (QUEUE, "ServerTime"),
    ],
    ids=lambda value: value[:15],
)
def test_a_dump_that_lacks_an_attribute_is_told_which(dump, attribute):
    events = parse(re.sub(f"(?m)^{attribute} = .*\n", "", dump))
    [reason] = {e.reason for e in events if e.kind == "unparsed" and "WeightedRes" not in e.reason}
    assert reason.startswith(f"the ad lacks {attribute};")
    assert not any("sleep" in e.text for e in events if e.kind == "unparsed")
