"""The parser of MasterLog, which tells when each daemon of a host started and how it ended."""

from poolwatch.parsers.daemons.base import (
    NAME,
    NUMBER,
    ServiceParser,
    is_failure,
    reads,
    remember,
    signs,
)


class MasterParser(ServiceParser):
    SIGNS = signs("master_log", "master", "MasterLog", 'Started DaemonCore process "', "Preen pid")

    @reads(
        r'Started DaemonCore process "[^"]*[/\\]condor_(?P<daemon>\w{1,40})[^"/\\]*", '
        rf"pid and pgroup = (?P<pid>{NUMBER})"
    )
    def _child_started(self, daemon: str, pid: str) -> None:
        remember(self._own.children, pid, daemon.lower())
        self._say("daemon_started", daemon=daemon.lower(), pid=pid, text=None)

    @reads(
        rf"The (?P<name>{NAME}) \(pid (?P<pid>{NUMBER})\) "
        r"(?:exited with status (?P<status>\d+)|died due to|was killed because).*"
    )
    def _child_ended(self, name: str, pid: str, status: str | None) -> None:
        daemon = self._own.children.pop(pid, name.lower())
        self._say(
            "daemon_stopped", daemon=daemon, name=name.lower(), pid=pid, crashed=is_failure(status)
        )
