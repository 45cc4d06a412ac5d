"""The weekly command: a report for the pool and for each group, each handed to a site's command."""

import hashlib
import logging
import os
import re
import shlex
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from poolwatch.answers.period import Period
from poolwatch.answers.wording import counted
from poolwatch.cli import reporting
from poolwatch.cli.outputs import write_text
from poolwatch.cli.reporting import Figures
from poolwatch.cli.waiting import wait_for_end_of
from poolwatch.parsers.errors import ExplainedError
from poolwatch.settings.site import PLACEHOLDER, Settings

MAX_NAME_LENGTH = 100
ROOT_GROUP = "<none>"

log = logging.getLogger(__name__)


def send(
    settings: Settings, period: Period, pool: str | None, only_group: str | None, *, dry_run: bool
) -> None:
    if (settings.report_to or settings.report_groups) and not _takes_recipients(settings):
        raise ExplainedError("report_to and report_groups need a report_command with {to} in it")
    if not dry_run:
        wait_for_end_of(period, settings)
    week = _Week(settings, period, pool, dry_run)
    groups = [only_group]
    answers = week.answers(groups)
    if not only_group and (named := _groups(settings, answers[0])):
        groups += named
        answers += week.answers(groups[1:])
    failed = []
    for group, answer in zip(groups, answers, strict=True):
        try:
            week.deliver(reporting.worded(answer))
        except (ExplainedError, OSError) as error:
            failed.append(_whose(group))
            log.error("the report for %s failed: %s", failed[-1], error)
    if failed:
        raise ExplainedError(
            f"{len(failed)} of {counted(len(groups), 'report')} failed: {', '.join(failed[:10])}"
        )


def plain_name(name: str) -> str:
    """A name that means nothing to a shell, an option parser, a mail header or a file system.

    Users can make up groups. A hash keeps apart the names that had to be changed.
    """
    plain = re.sub(r"^[.-]|[^\w.-]", "_", name, flags=re.ASCII)[:MAX_NAME_LENGTH]
    return name if plain == name else f"{plain}+{hashlib.sha256(name.encode()).hexdigest()[:12]}"


def _folded(page: str) -> str:
    """Mail servers refuse lines over 998 bytes. The space stays, as `mail` may obey a first ~."""
    return re.sub(r"(.{200}) ", "\\1\n ", page)


def _whose(group: str | None) -> str:
    return f"group {plain_name(group)}" if group else "the pool"


def _takes_recipients(settings: Settings) -> bool:
    return any("to" in PLACEHOLDER.findall(word) for word in settings.report_command)


def _groups(settings: Settings, whole: Figures) -> list[str]:
    """Those with recipients come first, and have a report even for a week in which they idled."""
    in_report = [row["acct_group"] for row in whole["groups"]]
    # HTCondor ignores the case of group names.
    spellings = {name.lower(): name for name in in_report if name and name != ROOT_GROUP}
    listed = {entry.group.lower(): entry.group for entry in settings.report_groups}
    return list((listed | spellings).values())


@dataclass(frozen=True)
class _Week:
    settings: Settings
    period: Period
    pool: str | None
    dry_run: bool

    def answers(self, groups: list[str | None]) -> list[Figures]:
        return reporting.answers(
            self.settings, self.period, self.pool, groups, self.settings.report_admin_logs_only
        )

    def deliver(self, report: Figures) -> None:
        file = self._write(report)
        command = self._command(report["group"], file)
        if not command:
            print(f"Wrote {file}.", flush=True)
        elif self.dry_run:
            print(f"Wrote {file}, and would run: {shlex.join(command)}", flush=True)
        else:
            _run(command, file, self.settings.report_command_seconds)
            print(f"Wrote {file}, and ran: {shlex.join(command)}", flush=True)

    def _write(self, report: Figures) -> Path:
        folder = self.settings.report_folder.absolute() / self.period.label
        if self.pool:
            folder /= plain_name(self.pool)
        folder.mkdir(parents=True, exist_ok=True)
        stem = f"group-{plain_name(report['group'])}" if report["group"] else "pool"
        file = folder / f"{stem}.{self.settings.report_format}"
        text = reporting.render(report, self.settings.report_format)
        write_text(file, _folded(text) if file.suffix == ".html" else text)
        return file

    def _command(self, group: str | None, file: Path) -> list[str]:
        """Empty if there is none, or it is for recipients and this report has none."""
        recipients = self._recipients(group)
        if _takes_recipients(self.settings) and not recipients:
            return []
        where = f" in {plain_name(self.pool)}" if self.pool else ""
        values = {
            "to": ",".join(recipients),
            "subject": f"HTCondor usage of {_whose(group)}{where}, {self.period.label}",
            "file": str(file),
            "group": plain_name(group or ""),
            "week": self.period.label,
        }
        command = []
        for word in self.settings.report_command:
            filled = PLACEHOLDER.sub(lambda found: values[found[1]], word)
            command += recipients if word == "{to}" else [filled]
        return command

    def _recipients(self, group: str | None) -> list[str]:
        if group is None:
            return self.settings.report_to
        own = (each for each in self.settings.report_groups if each.group.lower() == group.lower())
        return list(dict.fromkeys(address for each in own for address in each.to))


def _run(command: list[str], file: Path, seconds: float) -> None:
    # In a session of its own, so that a script which hangs can be stopped with its children.
    with (
        file.open("rb") as report,
        subprocess.Popen(command, stdin=report, stdout=sys.stderr, start_new_session=True) as child,
    ):
        try:
            status = child.wait(seconds)
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            raise ExplainedError(
                f"{command[0]} was stopped after {seconds:g} s (report_command_seconds)"
            ) from None
    if status:
        how = f"exited with {status}" if status > 0 else f"died of signal {-status}"
        raise ExplainedError(f"{command[0]} {how}")
