"""Eight days of a million jobs a day. It needs some 45 GB of disk."""

import time

from benchmarks.measure import cpu_seconds_of, peak_mb_by_process, row, scratch
from benchmarks.pool import Shape, group_names
from benchmarks.stored_pool import DAY, WEEK, StoredPool
from benchmarks.synthetic import utc

SHAPE = Shape(1_000_000, group_names(200), users=5000, machines=5000)
WHAT = "a million jobs a day"
LIVE_SECONDS, SCRAPE_SECONDS = 180, 30


def main() -> None:
    stored = StoredPool(8 * DAY, SHAPE)
    size = f"a database of {stored.db.stat().st_size / 1e9:.1f} GB"
    row(f"`load` of eight days, {stored.size}", str(stored.loading), size, "", "")
    commands(stored)
    row(f"A scrape, {WHAT}", f"{stored.scrape_seconds():.2f} s", "", "", "0.5 s")
    follow_live(stored)


def commands(stored: StoredPool) -> None:
    now, day, week = (f"{utc(stored.pool.now - ago):%Y-%m-%dT%H:%M}" for ago in (0, DAY, WEEK))
    usage = (
        f"select owner, sum(cores * wall_seconds) from runs where ended_at >= '{day}' group by 1"
    )
    out = "--out", scratch() / "result"
    stored.time_commands(
        WHAT,
        {
            "A week's report": ("60 s", "report", "--from", week, "--to", now, *out),
            "`doctor`": ("30 s", "doctor"),
            "A day's usage by owner": ("1 s", "sql", usage, *out),
            "`explain job`": ("", "explain", "job", f"{stored.finished_job()}.0"),
        },
        runs=1,
    )


def follow_live(stored: StoredPool) -> None:
    """The logs grow each second, and are scraped as often as the shipped Prometheus does."""
    with stored.followed() as (pid, scrape):
        stored.pass_minutes(max(0, int(time.time() - stored.pool.now) // 60))
        stored.wait_until_landed()
        began, cpu_before = time.monotonic(), cpu_seconds_of(pid)
        for second in range(LIVE_SECONDS):
            stored.pass_minutes(1 / 60)
            if second % SCRAPE_SECONDS == 0:
                scrape()
            time.sleep(max(0, began + second + 1 - time.monotonic()))
        share = (cpu_seconds_of(pid) - cpu_before) / (time.monotonic() - began)
        peak = sum(peak_mb_by_process(pid).values())
    row(f"Following {WHAT}", f"{share:.0%} of a core, {peak:.0f} MB", "", "", "20%, 3 GB")
