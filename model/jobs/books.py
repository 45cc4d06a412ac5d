"""Holds a job's logged runs against HTCondor's own books; see docs/accounting.md."""

from poolwatch.model.jobs.history import Epoch, LastRun
from poolwatch.model.jobs.job import Job
from poolwatch.model.jobs.nulls import apart, at_most, below, first, greatest, least, minus, total
from poolwatch.model.jobs.records import Ad
from poolwatch.model.jobs.run import Run


class Tally:
    """Of some of a job's runs, as they are now. A parallel job's nodes count as one."""

    def __init__(self, runs: list[Run]) -> None:
        lanes = max(1, len({run.node for run in runs} - {None}))
        seconds = total(*[minus(first(r.ended_at, r.last_sign_at), r.started_at) for r in runs])
        self.runs = len(runs) / lanes
        self.seconds = None if seconds is None else seconds / lanes
        self.last_start = greatest(*[run.started_at for run in runs])
        self.last_end = greatest(*[run.ended_at for run in runs])
        self.has_broken = any(run.ended_at is None or not run.opening for run in runs)
        self.has_lost = any(run.outcome == "lost" for run in runs)
        sized = [r for r in runs if r.node is None and r.cores is not None and r.started_at]
        self.last_cores = max(sized, key=lambda run: run.started_at or 0).cores if sized else None


def believed(job: Job, logged: list[Run], tally: Tally, last: LastRun) -> list[Run] | None:
    """The runs that are left, if history contradicts any.

    A user's log gives way wherever history differs. The EventLog gives way only where history shows
    more, since a job's owner can lower the figures in its ad with condor_qedit.
    """
    ad, seconds = last.ad, tally.seconds
    # History counts from the shadow's start, before input is transferred.
    startup = minus(ad.last_executing, ad.last_started) or 0
    rounding = 3 * max(tally.runs, ad.shadow_starts or 0)
    is_too_little = ad.starts > 0 and below((seconds or 0) + rounding + startup, ad.wall_seconds)
    is_too_much = below(ad.wall_seconds, minus(seconds, rounding)) and not job.has_lost_schedd()
    of_users = [run for run in logged if run.is_from_users_logs]
    is_too_small = below(least(*[run.cores for run in of_users if run.node is None]), ad.cores)
    last_runs = [run for run in logged if run.is_last]
    is_cut_short = (
        is_too_little
        and bool(last_runs)
        and all(r.ended_at and r.outcome not in ("lost", "shadow_exception") for r in last_runs)
        and ad.last_executing is not None
        and at_most(minus(ad.last_started, 2), tally.last_start)
        and below(minus(tally.last_end, tally.last_start), last.seconds - startup - rounding)
    )
    if not (is_cut_short or (of_users and (is_too_little or is_too_much or is_too_small))):
        return None
    return [run for run in logged if not (run.is_from_users_logs or (run.is_last and is_cut_short))]


def compare(job: Job, tally: Tally, ad: Ad, epochs: list[Epoch], overhead: float) -> None:
    """`overhead` is the time that a shadow lived beside the runs, which HTCondor counts too."""
    if ad.wall_seconds is None:
        return
    seconds, has_lost_schedd = tally.seconds or 0, job.has_lost_schedd()
    in_epochs = total(*[minus(run.ended_at, run.started_at) for _, run in epochs])
    # A schedd that crashes forgets the time of the runs under way.
    booked = max(ad.wall_seconds, in_epochs or 0, (has_lost_schedd and ad.committed_seconds) or 0)
    rounding = 3 * max(tally.runs, ad.shadow_starts or 0, 1) + 15 * tally.runs * tally.has_lost
    is_sound = not (has_lost_schedd or tally.has_broken or tally.has_lost)
    is_too_much = is_sound and seconds > booked + rounding
    # A restart from a checkpoint counts a start, and a failed start a shadow. A run counts both.
    lacks_events = below(tally.runs, least(ad.starts, ad.shadow_starts)) or tally.has_broken
    # Only of a job's last attempt does history say how long it took to start.
    executed = minus(ad.wall_seconds, minus(ad.last_executing, ad.last_started))
    is_too_little = (
        (lacks_events and booked > seconds + 2)
        or below(seconds + overhead + rounding, in_epochs)
        or (ad.shadow_starts == 1 and below(seconds + overhead + rounding, executed))
    )
    is_same_run = at_most(apart(tally.last_start, ad.last_executing), 3)
    is_resized = is_same_run and apart(tally.last_cores, ad.cores)
    job.logged_seconds, job.booked_seconds = seconds, booked
    job.books_differ_in = "time" if is_too_much or is_too_little else "size" if is_resized else None
