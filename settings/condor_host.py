"""Asks this host's HTCondor where its logs are, and what they lack."""

import glob
import os
import re
import stat
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from poolwatch.parsers.core.stamps import stamp_reader
from poolwatch.parsers.errors import ExplainedError

PROGRAM = "condor_config_val"
ANSWER_SECONDS = 30
DEFAULT_TIME_FORMAT = "%m/%d/%y %H:%M:%S"
JOB_ATTRIBUTES = (
    "Owner", "AccountingGroup", "AcctGroup", "JobUniverse",
    "RequestCpus", "RequestMemory", "RequestGpus", "DAGManNodesLog", "RemotePool",
)  # fmt: skip
# The daemon that a log goes with, its setting, and what is lost without it.
OPTIONAL_LOGS = (
    ("master", "MASTER_LOG", "a crash is seen only once the daemon is back"),
    ("schedd", "SCHEDD_LOG", "failed claims are not seen"),
    ("schedd", "SHADOW_LOG", "failed activations of claims are not seen"),
    ("startd", "STARTD_LOG", "this machine's reasons for evictions are not seen"),
    ("startd", "STARTER_LOG", "less is known of jobs that cannot start here"),
)
# Less than this may rotate away during a short outage.
ENOUGH_EVENT_BYTES = 50_000_000


@dataclass
class Host:
    name: str | None = None
    is_access_point: bool = False
    is_central_manager: bool = False
    has_collector: bool = False
    paths: list[str] = field(default_factory=list)
    time_format: str | None = None
    # What our file for config.d would mend, and what it would not.
    lacks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def survey() -> Host:
    daemons = _items(_value("DAEMON_LIST", "MASTER"))
    host = Host(name=_value("FULL_HOSTNAME", "SCHEDD"), is_access_point="schedd" in daemons)
    host.has_collector = _value("COLLECTOR_HOST", "TOOL") is not None
    host.is_central_manager = "negotiator" in daemons
    if (weight := _value("SLOT_WEIGHT", "STARTD") or "Cpus").lower() != "cpus":
        host.warnings.append(
            f"SLOT_WEIGHT is {weight}, so quotas, demand and priorities count that, and not cores"
        )
    if host.is_central_manager:
        _add_log(host, "NEGOTIATOR_LOG", "NEGOTIATOR", "starvation cannot be seen")
        _add_log(host, "NEGOTIATOR_MATCH_LOG", "NEGOTIATOR", "matches may be missed")
    else:
        host.warnings.append(
            "no negotiator runs here (DAEMON_LIST); starvation needs the central manager's logs"
        )
    if host.is_access_point:
        _add_event_log(host)
        _add_log(host, "HISTORY", "SCHEDD", "jobs are known only from their events")
        _add_log(host, "JOB_EPOCH_HISTORY", "SCHEDD", "history has only each job's last run")
    else:
        host.warnings.append(
            "no schedd runs here (DAEMON_LIST); jobs and DAGs need the access points' logs"
        )
    for daemon, setting, otherwise in OPTIONAL_LOGS:
        if daemon in daemons | {"master"}:
            _add_log(host, setting, setting.removesuffix("_LOG"), otherwise)
    _add_time_format(host, "NEGOTIATOR" if "negotiator" in daemons else "DAGMAN")
    return host


def _add_log(host: Host, setting: str, daemon: str, otherwise: str) -> None:
    path = _value(setting, daemon)
    # A daemon can log to SYSLOG or /dev/null.
    if not path or not os.path.isabs(path) or path == os.devnull:
        host.warnings.append(f"{setting} names no file, so {otherwise}")
        return
    # A glob takes in the rotated files, and may match nothing until HTCondor first writes.
    host.paths.append(f"{glob.escape(path)}*")
    if closed := _closed_to_others(Path(path)):
        host.warnings.append(f"{closed} is not open to all; see that poolwatch may read {path}")


def _closed_to_others(log: Path) -> Path | None:
    needs = dict.fromkeys(reversed(log.parents), stat.S_IXOTH)
    needs |= {log.parent: stat.S_IXOTH | stat.S_IROTH, log: stat.S_IROTH}
    for path, bits in needs.items():
        if os.path.exists(path) and path.stat().st_mode & bits != bits:
            return path
    return None


def _add_event_log(host: Host) -> None:
    if not _value("EVENT_LOG", "SCHEDD"):
        host.lacks.append("there is no EventLog (EVENT_LOG), so no job events and no DAGs are seen")
        # Where our file for config.d will put it.
        if folder := _value("LOG", "SCHEDD"):
            host.paths.append(f"{glob.escape(folder)}/EventLog*")
        return
    _add_log(host, "EVENT_LOG", "SCHEDD", "no job events and no DAGs are seen")
    logged = _items(_value("EVENT_LOG_JOB_AD_INFORMATION_ATTRS", "SCHEDD"))
    if missing := [name for name in JOB_ATTRIBUTES if name.lower() not in logged]:
        host.lacks.append(f"EVENT_LOG_JOB_AD_INFORMATION_ATTRS lacks {' '.join(missing)}")
    if not {"iso_date", "utc"} <= _items(_value("EVENT_LOG_FORMAT_OPTIONS", "SCHEDD")):
        host.lacks.append("EVENT_LOG_FORMAT_OPTIONS is not ISO_DATE UTC, so dates may be guessed")
    size = _value("EVENT_LOG_MAX_SIZE", "SCHEDD") or ""
    if size == "-1":
        size = _value("MAX_EVENT_LOG", "SCHEDD") or "1000000"
    rotations = _value("EVENT_LOG_MAX_ROTATIONS", "SCHEDD") or ""
    # Either can be an expression, and with 0 for either the log never rotates.
    if size.isdecimal() and rotations.isdecimal():
        kept = int(size) * int(rotations)
        if 0 < kept < ENOUGH_EVENT_BYTES:
            host.lacks.append(
                f"only {kept / 1e6:g} MB of old events are kept"
                " (EVENT_LOG_MAX_SIZE, EVENT_LOG_MAX_ROTATIONS), so an outage soon loses some"
            )


def _add_time_format(host: Host, daemon: str) -> None:
    given = (_value("DEBUG_TIME_FORMAT", daemon) or "").strip('" ')
    if given in ("", DEFAULT_TIME_FORMAT) or "true" in _items(_value("LOGS_USE_TIMESTAMP", daemon)):
        return
    try:
        stamp_reader(given)
        host.time_format = given
    except ValueError as error:
        host.warnings.append(f"DEBUG_TIME_FORMAT cannot be used: {error}")


def _items(text: str | None) -> set[str]:
    return set(re.split(r"[\s,]+", (text or "").lower()))


def _value(name: str, daemon: str) -> str | None:
    """The setting as that daemon sees it, or None if it is not defined."""
    try:
        answer = subprocess.run(
            [PROGRAM, "-subsystem", daemon, name],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=ANSWER_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise ExplainedError(f"{PROGRAM} gave no answer in {ANSWER_SECONDS} s") from None
    if answer.returncode == 0:
        return answer.stdout.strip() or None
    if "Not defined" in answer.stderr + answer.stdout:
        return None
    raise ExplainedError(f"{PROGRAM} failed: {' '.join((answer.stderr + answer.stdout).split())}")
