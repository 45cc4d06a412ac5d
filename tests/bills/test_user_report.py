"""The report for one person."""

import pytest

from poolwatch.parsers.errors import ExplainedError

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
    assert "kept at most 0.5 cores busy; they used at most 500 MB." in page
    assert "Set request_cpus = 1 and request_memory = 640." in page


def test_someone_whose_jobs_only_waited_has_a_report(site):
    report = site.json(
        "report", "--month", "2026-12", "--pool", "preempt-limits", "--user", "cdf001"
    )
    assert not report["is_empty"]
    assert report["waiting"]


def test_a_misspelt_user_is_no_empty_report(site):
    with pytest.raises(ExplainedError, match="no user is named cms02"):
        site.run("report", "--user", "cms02")
