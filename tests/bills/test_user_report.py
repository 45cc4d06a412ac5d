"""The report for one person."""

import pytest

from poolwatch.parsers.errors import ExplainedError
from poolwatch.reports.advice import advice

OTHERS = "cms001", "cdf001", "student1", "student2", "bio001"


def test_it_has_the_users_own_figures_and_no_other_name(site):
    flags = "report", "--month", "2026-12", "--pool", "accounting", "--user", "cms002"
    report = site.json(*flags)
    [total] = report["totals"]
    # Six jobs of about 25 s, and one that was held after 8 s and then ran for 40 s.
    assert total["core_hours"] * 3600 == pytest.approx(200)
    assert total["wasted_on"]["held"] * 3600 == pytest.approx(8)
    assert (total["jobs_succeeded"], total["usage_share"], report["groups"]) == (7, None, [])
    assert {row["acct_group"] for row in report["waiting"]} == {"group_cms"}
    assert "held" in {row["cause"] for row in report["waiting"]}
    for text in str(report), site.run(*flags, "--format", "html").stdout:
        assert "cms002" in text
        assert [name for name in OTHERS if name in text] == []


def test_it_says_what_to_ask_for(site):
    """The job held 2 cores and 4,000 MB for 6 hours, and used 3 CPU-hours and 500 MB."""
    page = site.run("report", "--month", "2026-04", "--timezone", "UTC", "--user", "ana").stdout
    assert "used at most 500 MB. Lower request_memory to 640 MB." in page
    assert "kept at most 0.5 cores busy on average. Lower request_cpus to 1." in page


def test_someone_whose_jobs_only_waited_has_a_report(site):
    report = site.json(
        "report", "--month", "2026-12", "--pool", "preempt-limits", "--user", "cdf001"
    )
    assert not report["is_empty"]
    assert report["waiting"]


def test_a_misspelt_user_is_no_empty_report(site):
    with pytest.raises(ExplainedError, match="no user is named cms02"):
        site.run("report", "--user", "cms02")


@pytest.mark.parametrize(
    ("found", "said"),
    [
        (dict(), None),
        (dict(most_memory_mb=None, most_busy_cores=None), None),
        (dict(most_memory_mb=2500), "Raise request_memory to 3072 MB."),
        (
            dict(most_memory_mb=100, runs_out_of_memory=1),
            "1 ran out of memory. Raise request_memory.",
        ),
        (dict(most_busy_cores=7.9), "Raise request_cpus to 8"),
    ],
)
def test_advice_is_given_only_with_a_reason(found, said):
    fitting = dict(
        cores=4,
        request_memory_mb=2000,
        runs=9,
        most_memory_mb=1500,
        most_busy_cores=3.5,
        runs_out_of_memory=0,
    )
    sentences = advice(dict(user="ana", requests=[fitting | found], totals=[], waiting=[]))
    assert [said in sentence for sentence in sentences] == ([True] if said else [])
