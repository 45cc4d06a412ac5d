"""APEL's summary messages."""

import json
from collections import Counter
from datetime import date

import pytest

from poolwatch.parsers.errors import ExplainedError
from poolwatch.reports import apel
from tests.support import TRUTH, utc

VOS = """apel_score = 12.5
apel_site = "EX-SITE"
apel_vos = [
    {group = "group_cms", vo = "cms"}, {group = "GROUP_CDF", vo = "cms"},
    {group = "physics", vo = "atlas"}, {group = "physics.theory", vo = "lattice"},
]
"""


def records(message):
    """Split as APEL splits: at any line break, and at %% anywhere."""
    header, *lines = message.splitlines()
    assert header == "APEL-summary-job-message: v0.2"
    *texts, rest = "\n".join(lines).split("%%")
    assert rest == ""
    fields = ([line.split(": ", 1) for line in text.strip().splitlines()] for text in texts)
    return [dict(pairs) for pairs in fields]


def test_summaries_agree_with_htcondors_history(site):
    done = site.set(VOS).run("export", "apel", "--month", "2026-12", "--pool", "accounting")
    history = map(json.loads, (TRUTH / "accounting/history.jsonl").read_text().splitlines())
    ads = [
        ad
        for ad in history
        if ad.get("AcctGroup") in ("group_cms", "group_cdf") and ad["NumJobStarts"]
    ]
    found = records(done.stdout)
    assert {int(r["Processors"]): int(r["NumberOfJobs"]) for r in found} == Counter(
        ad["CpusProvisioned"] for ad in ads
    )
    for record in found:
        own = [ad for ad in ads if ad["CpusProvisioned"] == int(record["Processors"])]
        assert int(record["WallDuration"]) == pytest.approx(
            sum(ad["RemoteWallClockTime"] for ad in own), abs=2 * len(own)
        )
        assert int(record["CpuDuration"]) == sum(
            ad["CumulativeRemoteUserCpu"] + ad["CumulativeRemoteSysCpu"] for ad in own
        )
        assert int(record["LatestEndTime"]) == pytest.approx(
            max(ad["EnteredCurrentStatus"] for ad in own), abs=1
        )
    assert sum(int(r["WallDuration"]) * int(r["Processors"]) for r in found) == 652 + 108
    assert "left out for want of a VO: 6 jobs of (no group) and group_other" in done.stderr


def test_a_whole_job_goes_to_the_month_in_which_it_ended_in_utc(site):
    site.set(f'timezone = "America/Chicago"\n{VOS}')
    assert [r["VO"] for r in records(site.run("export", "apel", "--month", "2026-03").stdout)] == [
        "atlas"
    ]
    ended = str(int(utc("2026-04-01 02:00").timestamp()))
    assert records(site.run("export", "apel", "--month", "2026-04").stdout) == [
        dict(
            Site="EX-SITE", Month="4", Year="2026", VO="lattice", SubmitHost="ap1.example.org", InfrastructureType="grid",
            ServiceLevelType="HEPscore23", ServiceLevel="12.5", NodeCount="1", Processors="2", EarliestEndTime=ended,
            LatestEndTime=ended, WallDuration="21600", CpuDuration="10800", NumberOfJobs="1",
        )
    ]  # fmt: skip


def test_a_parallel_job_has_one_wall_time(site):
    """It ran on 3 nodes of 2 cores for 30 s."""
    done = site.run("export", "apel", "--month", "2026-12", "--pool", "job-kinds", "--site", "X")
    [parallel] = [record for record in records(done.stdout) if record["NodeCount"] != "1"]
    assert [
        parallel[name] for name in ("NodeCount", "Processors", "WallDuration", "NumberOfJobs")
    ] == ["3", "6", "30", "1"]
    assert "set apel_score" in done.stderr


@pytest.mark.parametrize("separator", ["\n", "\r", "\x0b", "\x1e", "\x85", "\u2028", "%%"])
def test_a_name_cannot_start_a_field_or_a_record(separator):
    name = f"a{separator}VORole: forged"
    row = dict(
        schedd=name,
        acct_group=name,
        nodes=1,
        processors=1,
        first_end=0,
        last_end=0,
        wall_seconds=1,
        cpu_seconds=1,
        jobs=1,
    )
    [record] = records(
        apel.message(apel.Site(name, "HEPscore23", 1, {}), date(2026, 3, 1), [row], [])
    )
    assert "VORole" not in record
    assert record["VO"].endswith("VORole: forged")


def test_the_site_must_be_named(site):
    with pytest.raises(ExplainedError, match="give the site's name"):
        site.run("export", "apel", "--month", "2026-03")


def test_no_file_is_written_without_a_record(site, tmp_path):
    site.set('apel_site = "X"\napel_vos = [{group = "group_csm", vo = "cms"}]')
    export = "export", "apel", "--month", "2026-12", "--out", tmp_path / "message"
    with pytest.raises(ExplainedError, match="names the group group_csm, which no log knows"):
        site.run(*export)
    site.run(*export, "--accept", "unknown_group:group_csm")
    assert not (tmp_path / "message").exists()
