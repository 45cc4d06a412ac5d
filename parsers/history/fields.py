"""From a job's ad to an event's fields. Only the attributes named here ever leave the parser."""

from contextlib import suppress

from poolwatch.parsers.core.base import Fields
from poolwatch.parsers.core.stamps import INSTANTS

# Attribute names ignore case. Some fields only serve to work out others.
TEXTS = {
    "owner": "owner",
    "acctgroup": "acct_group",
    "accountinggroup": "accounting_group",
    "removereason": "reason",
    "lastremotehost": "slot",
    "remotehost": "current_slot",
    "lastremotepool": "remote_pool",
    "remotepool": "current_pool",
    "globaljobid": "global_job_id",
    "routedtojobid": "routed_to",
    "routedfromjobid": "routed_from",
    "routedby": "routed_by",
    "holdreason": "hold_reason",
    "lastholdreason": "last_hold_reason",
    "vacatereason": "vacate_reason",
    "epochadtype": "epoch_type",
    "condorversion": "version",
}
_TIMES = {
    "qdate": "queued",
    "enteredcurrentstatus": "left",
    "completiondate": "completed",
    "epochwritedate": "epoch_ended",
    "jobmaterializedate": "materialized",
    "jobstartdate": "first_started",
    "jobcurrentstartdate": "last_started",
    "jobcurrentstartexecutingdate": "last_executing",
    "joblastcheckpointtime": "last_checkpoint",
    "lastckpttime": "standard_checkpoint",
    "lastvacatetime": "last_vacated",
}
FIELDS = {
    **TEXTS,
    **_TIMES,
    "clusterid": "cluster_id",
    "procid": "proc_id",
    "jobuniverse": "universe",
    "jobstatus": "status",
    "lastjobstatus": "last_status",
    "exitcode": "exit_code",
    "exitbysignal": "by_signal",
    "exitsignal": "signal",
    "numjobstarts": "starts",
    "numshadowstarts": "shadow_starts",
    "remotewallclocktime": "wall_seconds",
    "lastremotewallclocktime": "last_wall_seconds",
    "committedtime": "committed_seconds",
    "cumulativeslottime": "slot_seconds",
    "cumulativesuspensiontime": "suspended_seconds",
    "remoteusercpu": "run_user_seconds",
    "remotesyscpu": "run_system_seconds",
    "cumulativeremoteusercpu": "total_user_seconds",
    "cumulativeremotesyscpu": "total_system_seconds",
    "maxhosts": "nodes",
    "origmaxhosts": "asked_nodes",
    "cpusprovisioned": "cores",
    "gpusprovisioned": "gpus",
    "memoryprovisioned": "memory_mb",
    "requestcpus": "request_cores",
    "requestgpus": "request_gpus",
    "requestmemory": "request_memory_mb",
    "residentsetsize_raw": "resident_kb",
    "checkpointnumber": "checkpoint_number",
    "successcheckpointexitcode": "checkpoint_exit_code",
    "numholds": "holds",
    "holdreasoncode": "hold_code",
    "holdreasonsubcode": "hold_subcode",
    "lastholdreasoncode": "last_hold_code",
    "lastholdreasonsubcode": "last_hold_subcode",
    "vacatereasoncode": "vacate_code",
    "vacatereasonsubcode": "vacate_subcode",
}
_HOLD = "hold_reason", "hold_code", "hold_subcode"


def finished_job(fields: Fields) -> tuple[str, int]:
    """Make the fields those of a `job_history`. Returns its key and its time."""
    _tidy(fields)
    if not (instant := fields["completed"] or fields["left"]) or not fields["queued"]:
        raise ValueError("the job's ad lacks QDate or the time that it ended")
    if fields.get("hold_code") is None:
        fields |= {name: fields.get(f"last_{name}") for name in _HOLD}
    fields["kind"] = "job_history"
    return f"history {fields['cluster_id']}.{fields['proc_id']} {fields['queued']}", instant


def finished_run(fields: Fields) -> tuple[str, int]:
    """The same for a `job_epoch`. Its ad still has what earlier runs left there, which must go."""
    _tidy(fields)
    started, instant = fields["last_started"], fields["epoch_ended"]
    if not (started and instant and fields["queued"]):
        raise ValueError("the run's ad lacks QDate, or the time that it began or ended")
    # The schedd updates these only after the run's ad is written.
    fields |= dict.fromkeys(
        ("status", "last_status", "reason", "wall_seconds", "last_wall_seconds")
    )
    for name in "last_checkpoint", "last_vacated":
        if fields[name] and fields[name] <= started:
            fields[name] = None
    if fields.get("vacate_code") is not None:
        fields["last_vacated"] = fields["last_vacated"] or instant
    if not fields["last_executing"]:
        fields |= dict.fromkeys(("run_user_seconds", "run_system_seconds"))
    if fields["last_vacated"] or not fields["last_executing"]:
        fields |= dict.fromkeys(("exit_code", "signal"))
    # A run whose exit leads to a hold is written again with that hold. Both copies must be equal.
    if fields.get("exit_code") is not None or fields.get("signal") is not None:
        fields |= dict.fromkeys((*_HOLD, "holds"))
    fields["kind"], fields["slot"] = "job_epoch", fields.get("current_slot")
    fields["remote_pool"] = fields.get("current_pool")
    job = f"{fields['cluster_id']}.{fields['proc_id']} {fields['queued']}"
    return f"epoch {job} {started} {fields.get('shadow_starts')}", instant


def _tidy(fields: Fields) -> None:
    if not all(isinstance(fields.get(name), int) for name in ("cluster_id", "proc_id", "queued")):
        raise ValueError("not a complete job ad")
    for name in _TIMES.values():
        if not (isinstance(fields.get(name), int) and fields[name] in INSTANTS):
            fields[name] = None
    if (fields["last_executing"] or 0) < (fields["last_started"] or 0):
        fields["last_executing"] = None
    fields.pop("exit_code" if fields.get("by_signal") else "signal", None)
    if not any(isinstance(fields.get(name), int | float) for name in ("cores", "request_cores")):
        fields["cores"] = _slot_weight(fields)
    fields["nodes"] = fields.get("asked_nodes") or fields.get("nodes")
    fields["last_checkpoint"] = fields["last_checkpoint"] or fields["standard_checkpoint"]


def _slot_weight(fields: Fields) -> int | None:
    """What HTCondor charged for each second. It is the cores, unless SLOT_WEIGHT says otherwise."""
    with suppress(TypeError, ArithmeticError, ValueError):
        weight = fields.get("slot_seconds", 0) / fields.get("wall_seconds", 0)
        if weight == round(weight) and 1 <= weight <= 10_000:
            return int(weight)
    return None
