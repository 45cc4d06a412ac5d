"""The parser of MasterLog, which tells when each daemon of a host started and how it ended."""

import re

from poolwatch.parsers.daemons.base import (
    NAME,
    NUMBER,
    ServiceParser,
    is_failure,
    reads,
    remember,
    signs,
)

# Release 0.2 took a daemon from the last path in its command, and ids are still made from that.
_DAEMON_IN_ID = re.compile(r'[^"]*[/\\]condor_(\w{1,40})[^"/\\]*')


class MasterParser(ServiceParser):
    SIGNS = signs("master_log", "master", "MasterLog", 'Started DaemonCore process "', "Preen pid")

    @reads(
        r'Started DaemonCore process "(?P<command>[^"]*?[/\\]condor_(?P<daemon>\w{1,40})'
        rf'[^\s"/\\]*(?: .*)?)", pid and pgroup = (?P<pid>{NUMBER})',
        "Started DaemonCore process ",
    )
    def _child_started(self, command: str, daemon: str, pid: str) -> None:
        own, daemon = self._own, daemon.lower()
        in_id = found[1].lower() if (found := _DAEMON_IN_ID.fullmatch(command)) else ""
        remember(own.children, pid, daemon)
        remember(own.children_in_ids, pid, in_id)
        remember(own.meant_to_run, pid, True)
        self._say(
            "daemon_started", in_id={"daemon": in_id or daemon}, daemon=daemon, pid=pid, text=None
        )

    @reads(
        r"(?:Sent SIG(?:TERM|QUIT|KILL) to \S+ \(|ERROR: failed to send SIG(?:TERM|QUIT) to )"
        rf"pid (?P<pid>{NUMBER}).*"
    )
    def _child_dismissed(self, pid: str) -> None:
        self._own.meant_to_run.pop(pid, None)

    @reads(r"Got SIG(?:TERM|QUIT)\b.*|Handling (?!\w+ command for ).*(?:_OFF|RESTART).*")
    def _all_dismissed(self) -> None:
        """A daemon may then exit with no signal from the master, as a startd does once drained."""
        self._own.meant_to_run.clear()

    @reads(
        rf"The (?P<name>{NAME}) \(pid (?P<pid>{NUMBER})\) "
        r"(?:exited with status (?P<status>\d+)|died due to|was killed because).*",
        r"The \S+ \(pid ",
    )
    def _child_ended(self, name: str, pid: str, status: str | None) -> None:
        """An unasked exit with 0 proves no crash: `condor_restart -daemon` logs the same."""
        own, name = self._own, name.lower()
        daemon = own.children.pop(pid, name)
        is_unasked = own.meant_to_run.pop(pid, False) and status == "0"
        self._say(
            "daemon_stopped",
            in_id={"daemon": own.children_in_ids.pop(pid, daemon) or name, "reason": None},
            daemon=daemon,
            name=name,
            pid=pid,
            crashed=is_failure(status),
            reason="unasked" if is_unasked else None,
        )
