"""Events of NegotiatorLog and MatchLog."""

from typing import Literal

from pydantic import Field

from poolwatch.parsers.events.base import Amount, Integer, LogEvent


class NegotiatorEvent(LogEvent):
    log_started: Integer = Field(description="The Unix time of the file's first stamp.")
    position: Integer = Field(description="With `log_started`, orders the lines of one second.")


class NegotiatorMarker(NegotiatorEvent):
    """A line that says no more than its kind."""

    kind: Literal[
        "cycle_started",
        "cycle_finished",
        "cycle_aborted",
        "negotiator_started",
        "negotiator_stopped",
    ]


class NegotiatorSetting(NegotiatorEvent):
    kind: Literal["negotiator_setting"]
    name: str
    text: str


class NegotiatorWarning(NegotiatorEvent):
    kind: Literal["negotiator_warning"]
    text: str


class LogRotation(NegotiatorEvent):
    """The last line of a rotated file, or the first of its successor."""

    kind: Literal["log_saved", "log_opened"]


class PoolSize(NegotiatorEvent):
    kind: Literal["pool_size"]
    pool_cores: Amount | None = None


class GroupQuota(NegotiatorEvent):
    """A row of the quota table, or its forerunner under full debugging."""

    kind: Literal["group_quota"]
    acct_group: str
    quota_cores: Amount | None = None
    configured_quota: Amount | None = None
    static_quota: bool
    accepts_surplus: bool
    autoregroup: bool | None = None
    used_cores: Amount | None = None
    demand_cores: Amount | None = None
    submitters: Integer | None = None


class RoundStarted(NegotiatorEvent):
    kind: Literal["round_started"]
    round: Integer


class RoundAllocated(NegotiatorEvent):
    kind: Literal["round_allocated"]
    unserved_groups: Integer
    demand_cores: Amount | None = None
    allocated_cores: Amount | None = None


class GroupTurn(NegotiatorEvent):
    """A group begins to negotiate or, if there is a reason, is skipped."""

    kind: Literal["group_turn"]
    acct_group: str
    reason: str | None = None
    limit_cores: Amount | None = None
    quota_cores: Amount | None = None
    used_cores: Amount | None = None
    allocated_cores: Amount | None = None


class GroupLimited(NegotiatorEvent):
    """A group reached its limit, or had it lowered by the cap on another."""

    kind: Literal["group_halted", "group_capped"]
    acct_group: str
    limit_cores: Amount | None = None
    capped_by: str | None = None


class SubtreeUsage(NegotiatorEvent):
    kind: Literal["subtree_usage"]
    acct_group: str
    used_cores: Amount | None = None


class SubmitterTurn(NegotiatorEvent):
    kind: Literal["submitter_turn"]
    submitter: str
    schedd_address: str


class SubmitterStopped(NegotiatorEvent):
    """A turn was cut short or skipped. Without a submitter, it is that of the turn under way."""

    kind: Literal["submitter_stopped"]
    submitter: str | None = None
    reason: Literal["share_used", "ceiling", "out_of_time", "schedd_error"]


class TurnHalted(NegotiatorEvent):
    """The turn under way has no share to hand out."""

    kind: Literal["turn_halted"]


class TurnEnded(NegotiatorEvent):
    kind: Literal["turn_ended"]
    submitters: Integer = Field(description="How many were not finished with.")


class RequestEvent(NegotiatorEvent):
    """The job id labels a request for many alike jobs, and need not be the one that runs."""

    cluster_id: Integer
    proc_id: Integer


class Request(RequestEvent):
    kind: Literal["request"]
    autocluster: Integer | None = None
    attempt: Integer | None = None
    jobs: Integer | None = None


class Match(RequestEvent):
    kind: Literal["match"]
    submitter: str
    schedd_address: str
    slot: str
    victim: str | None = None
    offline: bool = False


class Rejection(RequestEvent):
    kind: Literal["rejection"]
    submitter: str
    schedd_address: str
    reason: str


class Preemption(NegotiatorEvent):
    kind: Literal["preemption"]
    submitter: str
    victim: str
    slot: str
    reason: Literal["rank", "priority"]
