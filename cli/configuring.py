"""The init command. It fills in the commented poolwatch.toml of the deploy folder."""

import json
import logging
import os
import re
import shutil
import socket
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

from poolwatch.cli import DEPLOY
from poolwatch.cli.outputs import deliver
from poolwatch.cli.targets import check_for_settings
from poolwatch.cli.wiring import zone_of
from poolwatch.parsers.errors import ExplainedError
from poolwatch.settings import condor_host
from poolwatch.settings.site import Settings, checked

HOMES = "/home"
CENSUS_MINUTES = 5

log = logging.getLogger(__name__)


def init(flags: Mapping[str, Any], out: Path | None, *, force: bool) -> None:
    given = checked({n: v for n, v in flags.items() if n in Settings.model_fields and v})
    if out and os.path.lexists(out) and not force:
        raise ExplainedError(f"{out} exists; give --force to replace it")
    if out:
        check_for_settings(out)
    text = (DEPLOY / "poolwatch.toml").read_text(encoding="utf-8")
    for name, value in (_of_host(given) | _of_flags(given)).items():
        text = _with_setting(text, name, value)
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
    deliver(text, "the settings", out)


def _of_host(given: Settings) -> dict[str, Any]:
    values: dict[str, Any] = {"schedd": socket.gethostname()}
    # A copied /etc/localtime has no name that the file could hold.
    if (zone := zone_of(given).key) in available_timezones():
        values["timezone"] = zone
    homes = [HOMES] if os.path.isdir(HOMES) else []
    if not shutil.which(condor_host.PROGRAM):
        log.warning("%s is not on the PATH, so `paths` is a guess: check it", condor_host.PROGRAM)
        return values | {"dag_roots": homes}
    host = condor_host.survey()
    for problem in (*host.warnings, *host.lacks):
        log.warning("%s", problem)
    if host.lacks:
        log.info(
            "copy %s to /etc/condor/config.d and run condor_reconfig; if it is there already,"
            " `condor_config_val -verbose NAME` tells which file overrides it",
            DEPLOY / "htcondor" / "10-poolwatch.conf",
        )
    # Of several hosts that ship to Kafka, one is enough to take the census.
    takes_census = host.has_collector and (host.is_central_manager or not given.kafka)
    found = {"schedd": host.name, "time_format": host.time_format}
    values |= {"census_minutes": CENSUS_MINUTES} if takes_census else {}
    return (
        values
        | {name: value for name, value in found.items() if value}
        | {"paths": host.paths, "dag_roots": homes if host.is_access_point else []}
    )


def _of_flags(given: Settings) -> dict[str, Any]:
    values = given.model_dump(exclude_unset=True, exclude={"timezone"})
    # In the file, a relative path would start from the file's folder.
    for name in {"db", "state"} & set(values):
        values[name] = os.path.abspath(values[name])
    if "db" in values:
        values["report_folder"] = os.path.join(os.path.dirname(values["db"]), "reports")
    if given.dag_roots:
        values["dag_roots"] = [os.path.abspath(root) for root in given.dag_roots]
    return values


def _with_setting(text: str, name: str, value: int | str | list[str]) -> str:
    """Replace the setting's first line, commented out or not, or the list that starts there."""
    # JSON's strings and lists of strings are TOML too.
    line = (
        f"{name} = {json.dumps(value, ensure_ascii=False, indent=4 if name == 'paths' else None)}"
    )
    pattern = rf"^#?{name} = (\[$[^\]]*\]|.*)"
    return re.sub(pattern, lambda _: line, text, count=1, flags=re.MULTILINE)
