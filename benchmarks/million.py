"""Eight days of a million jobs a day, of which the last is loaded. It needs 15 GB of disk."""

import statistics
import time
from collections.abc import Callable

from benchmarks import earlier_days
from benchmarks.measure import cpu_seconds_of, peak_mb_of, row, scratch
from benchmarks.pool import Shape, group_names
from benchmarks.stored_pool import DAY, WEEK, StoredPool
from benchmarks.synthetic import utc

SHAPE = Shape(1_000_000, group_names(200), users=5000, machines=5000, first_cluster=10**7)
EARLIER_DAYS = 7
WHAT = "a million jobs a day"
WARM_UP_SECONDS, LIVE_SECONDS, SCRAPE_SECONDS = 60, 180, 30


def main() -> None:
    stored = StoredPool(DAY, SHAPE)
    row(f"`load` of a day, {stored.size}", str(stored.loading), "", "", "")
    earlier_days.add(stored.db, EARLIER_DAYS, stored.start, SHAPE.first_cluster)
    commands(stored)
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
            "A week's report": ("20 s", "report", "--from", week, "--to", now, *out),
            "`doctor`": ("5 s", "doctor"),
            "`explain user`": ("2 s", "explain", "user", "user001"),
            "A day's usage by owner": ("1 s", "sql", usage, *out),
            "`explain job`": ("", "explain", "job", f"{stored.finished_job()}.0"),
        },
        runs=1,
    )


def follow_live(stored: StoredPool) -> None:
    with stored.followed() as (pid, scrape):
        stored.pass_minutes(max(0, int(time.time() - stored.pool.now) // 60))
        stored.wait_until_landed()
        # A service begins with some time in hand for writing at full speed.
        _go_on(stored, scrape, WARM_UP_SECONDS)
        began, cpu_before = time.monotonic(), cpu_seconds_of(pid)
        scrapes = _go_on(stored, scrape, LIVE_SECONDS)
        share = (cpu_seconds_of(pid) - cpu_before) / (time.monotonic() - began)
        peak = peak_mb_of(pid)
    row(f"Following {WHAT}", f"{share:.0%} of a core, {peak:.0f} MB", "", "", "20%, 3 GB")
    row("A scrape meanwhile", f"{statistics.median(scrapes):.2f} s", "", "", "0.5 s")


def _go_on(stored: StoredPool, scrape: Callable[[], float], seconds: int) -> list[float]:
    """The logs grow each second, and are scraped as often as the shipped Prometheus does."""
    began, scrapes = time.monotonic(), []
    for second in range(seconds):
        stored.pass_minutes(1 / 60)
        if second % SCRAPE_SECONDS == 0:
            scrapes.append(scrape())
        time.sleep(max(0, began + second + 1 - time.monotonic()))
    return scrapes
