"""Scraps of negotiator logs."""

from tests.support.times import stamp, utc


def daemon_log(second, *messages):
    at = utc(stamp(second))
    return "".join(f"{at:%m/%d/%y %H:%M:%S} {message}\n" for message in messages)


AT = "<192.0.2.5:9618?addrs=[2001-db8--5]-9618&alias=ap1.example.org>"
STARTED = "---------- Started Negotiation Cycle ----------"
FINISHED = "---------- Finished Negotiation Cycle ----------"
REJECTED = f"      Rejected 7.0 physics.ana@example.org {AT}: no match found"


def matched(submitter="physics.ana", victim="none", slot="slot1@wn01.example.org"):
    return f"      Matched 7.0 {submitter}@example.org {AT} preempting {victim} <192.0.2.7:9618> {slot}"


def cycle(second, table, *turns, pool=100, finished=True):
    """`table` maps each group to its quota, usage and demand."""
    quotas = [f"{group} {q} {q} Y N N {u} {r} 1 0" for group, (q, u, r) in table.items()]
    size = f"group quotas: assigning group quotas from {pool} available weighted slots"
    lines = STARTED, size, *quotas, "group quotas: allocation round 1", *turns
    return daemon_log(second, *lines, *[FINISHED] * finished)


def asks(group, *outcomes, limit=50, under=None):
    who = f"{group}.ana@example.org"
    lines = [
        f"Rejected 1.0 {who} {AT}: {o}" if o[0].islower() or o.isupper() or "==" in o else o
        for o in outcomes
    ]
    return (
        f"Group {under or group} - BEGIN NEGOTIATION with a quota limit of {limit}",
        f"Negotiating with {who} at {AT}",
        *lines,
    )


NO_MATCH = asks("a", "no match found")


def history(pattern, step=60):
    """S is a starved cycle, F a fed one, ? an unfinished one, and a space a minute's silence."""
    return [
        cycle(
            n * step, {"a": (50, 50 if mark in "F?" else 10, 99)}, *NO_MATCH, finished=mark != "?"
        )
        for n, mark in enumerate(pattern)
        if mark != " "
    ]
