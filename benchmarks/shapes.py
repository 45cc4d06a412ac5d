"""Pools that are large in one way only."""

import time
from functools import partial

from benchmarks.measure import POOLWATCH, by_turns, row, run, scratch
from benchmarks.pool import Shape, group_names
from benchmarks.stored_pool import DAY, WEEK, StoredPool
from benchmarks.synthetic import utc


def main() -> None:
    reports_for_200_groups()
    scrape_of_2000_groups()
    archive_of_1000_days()


def reports_for_200_groups() -> None:
    """Most of its events are the negotiator's, so it takes fewer weeks to have 20 million."""
    stored = StoredPool(4 * WEEK, Shape(groups=group_names(200)))
    (settings := scratch() / "weekly.toml").write_text(f'report_folder = "{scratch()}/reports"')
    usage = run(POOLWATCH, "weekly", "--config", settings, *stored.flags)
    row(
        f"`weekly`, {usage.output.count('Wrote')} reports, {stored.size}",
        str(usage),
        "",
        "",
        "30 s",
    )


def scrape_of_2000_groups() -> None:
    stored = StoredPool(DAY // 4, Shape(groups=group_names(2000), users=5000))
    row("A scrape with 2,000 groups", f"{stored.scrape_seconds():.2f} s", "", "", "1 s")


def archive_of_1000_days() -> None:
    stored = StoredPool(1010 * DAY, Shape(jobs_a_day=20, cycle_seconds=DAY // 4))
    doctor = partial(run, POOLWATCH, "doctor", *stored.flags)
    [before] = by_turns(doctor)
    moved = run(POOLWATCH, "archive", *stored.flags, "--before", utc(time.time() - 10 * DAY).date())
    row(f"`archive` of 1,000 days, {stored.size}", str(moved), "", "", "")
    [after] = by_turns(doctor)
    slower = f"{after.seconds / before.seconds:.2f} times"
    row("`doctor` with that archive", str(after), f"without: {before}", slower, "1.5 or less")
