"""The parser of dagman.out."""

import re
from collections.abc import Callable
from pathlib import PurePath

from poolwatch.parsers.core.base import Fields, abridged
from poolwatch.parsers.core.context import Context, dag_of
from poolwatch.parsers.core.daemon_log import DaemonLogParser
from poolwatch.parsers.core.signs import Head, Identity, Signs, file_id
from poolwatch.parsers.core.stamps import stamp_reader
from poolwatch.parsers.core.state import Echo, ParserState, Submission
from poolwatch.parsers.dagman.lines import read_message
from poolwatch.parsers.secrets import MASK

_MESSAGES = (
    r"\*\* \S+ \(CONDOR_DAGMAN\) STARTING UP|DAGMAN_\w+ setting:|Event: ULOG_\w+ for |DAG status: "
    r"|Submitting (?:HT)?Condor Node |(?:PRE|POST) Script of "
)
_PRE_FAILED = re.compile(rb"PRE Script of \w+ \S+ failed with status")
# DAGMan exits with this status in order to be started again.
_RESTARTING = "3"
# The saved state describes only this many runs, and this many DAG files of each.
_MAX_SUBMISSIONS, _MAX_DAG_FILES = 10, 100
_MAX_PATH = 4096
_JOBS_OWN = re.compile(r"(?i)(\b(?:arguments?|args|environment|env|vars)\b|=).*")
_KEY_FIELDS = ("kind", "node", "script", "exit_code", "signal", "skipped_node")


def _identify(head: Head) -> Identity | None:
    if not (line := head.daemon_line_of(_MESSAGES)):
        return None
    # From 25.11, DAGs begun in the same second have the same first lines.
    return Identity("dagman_out", file_id(head.text[: line.end()] + dag_of(head.name)))


class DagmanParser(DaemonLogParser):
    SIGNS = Signs(_identify, (b"DAG", b"ULOG_", b"Condor Node ", b" Script of "), _MESSAGES)

    def __init__(self, context: Context, state: ParserState) -> None:
        super().__init__(context, state)
        self._own = state.dagman
        self._common |= {
            "schedd": context.site.schedd,
            "dag": dag_of(context.source),
            "file_owner": context.file_owner,
        }
        self._stamp, self._at = "", 0
        self._handlers: dict[str, Callable[[Fields], None]] = {
            "banner": self._banner,
            "pid": self._pid,
            "batch": self._batch,
            "argument": self._argument,
            "setting_off": self._setting_off,
            "dag_nodes_log": self._nodes_log,
            "dag_rescue_read": self._rescue_read,
            "dag_error": self._error,
            "size": self._size,
            "dag_parsed": self._progress,
            "dag_progress": self._progress,
            "nodes_linked": self._children,
            "echo": self._echo,
            "names_node": self._names_node,
            "start_error": self._start_error,
            "post_repeat": self._post_repeat,
            "dag_input": self._dag_input,
            "dag_recovering": self._recovering,
            "dag_recovered": self._recovered,
            "dag_exited": self._exited,
            "script_unstartable": self._unstartable,
            "script_ended": self._script_ended,
            "node_job_ended": self._job_ended,
            "node_retried": self._retried,
        }

    def _record_ends(self, data: bytes, final: bool) -> list[int]:
        """Hold back a failed PRE script until the next line shows whether it was a PRE_SKIP."""
        ends = super()._record_ends(data, final)
        if final or not ends:
            return ends
        last_line = data.rfind(b"\n", 0, len(data[: ends[-1]].rstrip())) + 1
        if _PRE_FAILED.search(data, last_line, ends[-1]):
            return [end for end in ends if end <= last_line]
        return ends

    def _message(self, stamp: str, message: str, offset: int) -> None:
        if fields := read_message(message):
            self._stamp, self._at = stamp, offset
            if fields["kind"] in ("script_started", "script_ended"):
                self._own.verbose |= fields["script"] == "post"
            self._handlers.get(fields["kind"], self._plain)(fields)
        else:
            self._chatter += 1

    def _now(self, fields: Fields) -> int:
        instant, fields["guessed"] = self._time(self._stamp, self._at)
        return instant

    def _plain(self, fields: Fields, instant: int | None = None) -> None:
        own = self._own
        if fields["kind"].startswith(("node_", "script_")) and not fields.setdefault(
            "node", own.node
        ):
            return
        if job := fields.pop("job", None):
            ids = (*job.split("."), "0")
            fields |= zip(("cluster_id", "proc_id", "subproc_id"), ids, strict=False)
        # A real job id is unique in the schedd, and so survives a replay by any later DAGMan.
        dag = "" if int(fields.get("cluster_id", 0)) > 0 else f"{own.run} {own.dag_name}"
        key = " ".join([dag, str(job), *(str(fields.get(name)) for name in _KEY_FIELDS)])
        fields["dagman_id"] = own.dagman_id
        self._emit(fields, key, self._now(fields) if instant is None else instant, self._at)

    def _banner(self, fields: Fields) -> None:
        own = self._own
        own.dagman_id = int(fields["cluster"]) if "cluster" in fields else None
        own.earlier_run, own.earlier_verdicts, own.verdicts = own.run, own.verdicts, {}
        own.run = f"{own.dagman_id} {self._now(fields)}"
        own.replaying = own.verbose = False
        own.echo = own.node = None
        own.submissions = [*own.submissions, Submission(self._at)][-_MAX_SUBMISSIONS:]
        self.state.open_work = 1

    def _pid(self, fields: Fields) -> None:
        # From 25.11 the banner has no job id, and only this tells apart DAGs begun in one second.
        self._own.run += f" {fields['pid']}"
        self._plain({"kind": "dag_started"})

    def _batch(self, fields: Fields) -> None:
        if self._own.dagman_id is None:
            self._own.dagman_id = int(fields["cluster"])

    def _argument(self, fields: Fields) -> None:
        own, text = self._own, fields["text"]
        submission = own.submission_at(self._at)
        if own.argument == "-dag" and len(submission.dag_files) < _MAX_DAG_FILES:
            submission.dag_files.append(text)
        elif own.argument == "-outfile_dir":
            submission.outfile_dir = text
        own.argument = text.lower()
        submission.use_dag_dir |= own.argument == "-usedagdir"

    def _setting_off(self, fields: Fields) -> None:
        submission = self._own.submission_at(self._at)
        if fields["text"] == "MUNGE_NODE_NAMES":
            submission.numbers_nodes = False
        else:
            submission.new_parser = True

    def _nodes_log(self, fields: Fields) -> None:
        self._own.submission_at(self._at).nodes_log = fields["text"][:_MAX_PATH]
        self._plain(fields)

    def _rescue_read(self, fields: Fields) -> None:
        self._own.submission_at(self._at).rescue_file = fields["text"][:_MAX_PATH]
        self._plain(fields)

    def _error(self, fields: Fields) -> None:
        """An error can go on to quote a job's arguments or environment."""
        self._plain(fields | {"text": _JOBS_OWN.sub(rf"\1 {MASK}", fields["text"][:_MAX_PATH])})

    def _size(self, fields: Fields) -> None:
        self._own.size = int(fields["nodes"])

    def _progress(self, fields: Fields) -> None:
        nodes, self._own.size = self._own.size, None
        if nodes is not None:
            self._plain(fields | {"total_nodes": nodes})

    def _children(self, fields: Fields) -> None:
        """A failed node's summary names its children, also where the DAG file cannot be read."""
        if self._own.node:
            self._plain(fields | {"parents": self._own.node})

    def _dag_input(self, fields: Fields) -> None:
        submission = self._own.submission_at(self._at)
        # The arguments are the better source, as a name can hold spaces.
        named = fields["text"][:_MAX_PATH].split()
        submission.dag_files = submission.dag_files or named[:_MAX_DAG_FILES]
        self._own.dag_name = PurePath(fields["text"].split()[0]).name
        self._plain(fields)

    def _recovering(self, fields: Fields) -> None:
        self._plain(fields)
        own = self._own
        own.replaying = True
        own.run, own.verdicts = own.earlier_run or own.run, dict(own.earlier_verdicts)
        self.state.ordinals.clear()

    def _recovered(self, fields: Fields) -> None:
        self._own.replaying, self._own.earlier_verdicts = False, {}
        self._plain(fields)

    def _exited(self, fields: Fields) -> None:
        self._plain(fields)
        if fields["exit_code"] != _RESTARTING:
            self.state.open_work = 0

    def _names_node(self, fields: Fields) -> None:
        self._own.node = fields["node"]

    def _start_error(self, fields: Fields) -> None:
        self._own.start_error = fields["text"]

    def _unstartable(self, fields: Fields) -> None:
        fields["text"], self._own.start_error = self._own.start_error, None
        self._plain(fields)

    def _echo(self, fields: Fields) -> None:
        instant = self._now(fields)
        if written := fields.get("written"):
            stamp = stamp_reader().read(written)
            readings = stamp.instants(stamp.year or 0, self.context.site.zone)
            # In the repeated hour, the event is the later reading that DAGMan could have seen.
            instant = readings[1] if readings[1] <= instant else readings[0]
        self._own.echo = Echo(
            fields["event"], fields["node"], fields["job"], instant, bool(written)
        )
        if fields["event"] == "JOB_ABORTED":
            self._job_ended(
                {"kind": "node_job_ended", "node": fields["node"], "job": fields["job"]}
            )

    def _job_ended(self, fields: Fields) -> None:
        self._verdict(fields, ("JOB_TERMINATED", "JOB_ABORTED"))

    def _script_ended(self, fields: Fields) -> None:
        if fields["script"] == "pre" and fields.get("exit_code") not in (None, "0"):
            lines = (line for line in self._records_from(self._at) if line.strip())
            next(lines)
            fields["skipped_node"] = b"PRE_SKIP return value" in next(lines, b"")
        self._verdict(fields, ("POST_SCRIPT_TERMINATED",) if fields["script"] == "post" else ())

    def _post_repeat(self, fields: Fields) -> None:
        # At the lowest verbosity this repetition is the only trace of a failure.
        if not self._own.verbose:
            self._script_ended(fields | {"kind": "script_ended", "script": "post"})

    def _verdict(self, fields: Fields, echoed_as: tuple[str, ...]) -> None:
        own, node = self._own, fields["node"]
        echo, noticed = own.echo, self._now(fields)
        if not (echo and echo.event in echoed_as and echo.node == node):
            echo = Echo("", node, fields.get("job"), noticed, exact=not echoed_as)
        own.echo = Echo("verdict", node, echo.job, echo.time, echo.exact)
        if not echo.exact and self._was_counted(abridged(f"{fields['kind']} {node}")):
            own.echo = None
            return
        self._plain(fields | {"job": echo.job, "exact_time": echo.exact}, echo.time)

    def _was_counted(self, key: str) -> bool:
        own = self._own
        if own.replaying and own.earlier_verdicts.get(key):
            own.earlier_verdicts[key] -= 1
            return True
        own.verdicts[key] = own.verdicts.get(key, 0) + 1
        return False

    def _retried(self, fields: Fields) -> None:
        verdict = self._own.echo
        if verdict and verdict.event == "verdict" and verdict.node == fields["node"]:
            self._plain(fields, verdict.time)
        elif not self._own.replaying:
            self._plain(fields)
