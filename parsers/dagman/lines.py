"""DAGMan's messages that are worth an event, or that later ones depend on."""

import re
from typing import Any

_PIECES = {
    "node": r"(?:[Nn]ode|Job) (?P<node>\S+)",
    "job": r"\((?P<job>-?\d+\.-?\d+(?:\.-?\d+)?)\)",
    "script": "(?P<script>PRE|POST|HOLD)",
    "result": (
        r"(?:(?P<succeeded>completed successfully)|failed with status (?P<exit_code>-?\d+)"
        r"|(?:died on|failed with) signal (?P<signal>-?\d+)(?: \(.*\))?)\.?"
    ),
}
_LINES = (
    ("banner", r"\*\* (?:\S*?\.(?P<cluster>\d+)\.\d+|\S+) \(CONDOR_DAGMAN\) STARTING UP"),
    ("pid", r"\*\* PID = (?P<pid>\d+).*"),
    ("batch", r"Workflow batch-id: <(?P<cluster>\d+)\.\d+>"),
    ("argument", r'argv\[\d+\] == "(?P<text>.{{0,1000}})"'),
    ("setting_off", "DAGMAN_(?P<text>USE_OLD_FILE_PARSER|MUNGE_NODE_NAMES) setting: False"),
    ("dag_input", "DAG Input files? (?:is|are) (?P<text>.+)"),
    ("dag_nodes_log", "Default node log file is: <(?P<text>.+)>"),
    ("dag_rescue_read", "(?:USING|RUNNING) RESCUE DAG (?P<text>.+)"),
    ("dag_rescue_written", r"Writing Rescue DAG to (?P<text>.+)\.\.\."),
    ("dag_recovering", "Running in RECOVERY mode.*"),
    ("dag_recovered", r"\.\.\.done with RECOVERY mode.*"),
    ("dag_aborting", r"Aborting DAG\.\.\."),
    ("dag_unparsable", "Failed to parse (?P<text>.+)"),
    (
        "dag_error",
        r"(?:ERROR:? )?(?P<text>(?:\S+ )?\(line \d+\): .+|on Line \d+ of submit file: .+"
        "|could not open submit file : .+|submit error: .+|Unknown node .+ referenced.*)",
    ),
    ("dag_removed", "Received SIGUSR1"),
    ("dag_throttled", r"Note: [1-9]\d* total (?:job|node) deferrals because of (?P<text>.+)"),
    ("size", r"Dag contains (?P<nodes>\d{{1,9}}) total (?:jobs|nodes)"),
    ("size", r"Of (?P<nodes>\d{{1,9}}) nodes total:"),
    ("dag_parsed", r"Number of pre-completed nodes: (?P<done_nodes>\d+)"),
    # Done, Pre, Queued, Post, Ready, Un-Ready, Failed and, from 10.2, Futile.
    (
        "dag_progress",
        r"(?P<done_nodes>\d+)(?: +-?\d+){{5}} +(?P<failed_nodes>\d+)(?: +(?P<futile_nodes>\d+))?",
    ),
    ("nodes_linked", r"PARENTS: .*WAITING: \d+ CHILDREN: (?P<children>.+)"),
    ("dag_succeeded", "All jobs Completed!"),
    ("dag_exited", r"\*\*\*\* \S+ \(condor_DAGMAN\) .*EXITING WITH STATUS (?P<exit_code>-?\d+)"),
    (
        "echo",
        r"Event: ULOG_(?P<event>\w+) for (?:HT)?Condor {node} {job}(?: \{{(?P<written>[^}}]+)\}})?"
        r"(?: [^{{].*)?",
    ),
    ("names_node", r"Submitting (?:HT)?Condor {node} job(?:\(s\))? ?\.\.\."),
    ("names_node", r"Node Name: (?P<node>\S+)"),
    ("node_submitted", "assigned (?:HT)?Condor ID {job}"),
    ("node_submit_failed", "Shortcutting {node} retries because of submit failure.*"),
    ("node_job_ended", "{node} job proc {job} {result}"),
    (
        "node_retried",
        r"(?:Retrying|Looking for retry of) {node}"
        r" \(retry #(?P<retry>\d+) of (?P<max_retries>\d+)\).*",
    ),
    ("script_started", r"Running {script} script of {node}\.\.\."),
    ("script_deferred", "Deferring {script} script of {node} for .*"),
    ("start_error", "(?P<text>Create_Process(?:: Cannot access|.*: child exec failed).*)"),
    ("script_unstartable", "Error: Failed to execute {script} for {node}"),
    (
        "script_unstartable",
        r"error: daemonCore->Create_Process\(\) failed; {script} script of {node} failed",
    ),
    ("script_ended", "{script} Script of {node} {result}"),
    ("post_repeat", r"POST for {node} returned (?P<exit_code>-?\d+)"),
    (
        "node_failed",
        "Error: (?P<text>(?:Job (?:proc|submit|failed|exited|died)|(?:HT)?Condor reported"
        "|PRE Script|POST script) .*)",
    ),
    ("script_command", "{script} Script: (?P<text>.*)"),
)  # fmt: skip
_PATTERNS = [(kind, re.compile(pattern.format(**_PIECES))) for kind, pattern in _LINES]
# Most lines match nothing, which this one pattern finds out quicker than the whole list.
_ANY = re.compile("|".join(re.sub(r"\(\?P<\w+>", "(?:", line.pattern) for _, line in _PATTERNS))
# A message that starts like this and matches nothing is damaged, not chatter.
_EXPECTED_START = re.compile(
    r"(?:PRE|POST) Script of|Event: ULOG_POST_SCRIPT_TERMINATED for \S+ Node"
)


def read_message(message: str) -> dict[str, Any] | None:
    """The fields of a message, or None if it is chatter."""
    for kind, pattern in _PATTERNS if _ANY.fullmatch(message) else ():
        if found := pattern.fullmatch(message):
            fields = {name: text for name, text in found.groupdict().items() if text is not None}
            if "script" in fields:
                fields["script"] = fields["script"].lower()
            if fields.pop("succeeded", None):
                fields["exit_code"] = "0"
            return fields | {"kind": kind}
    if _EXPECTED_START.match(message):
        raise ValueError("a DAGMan line that is damaged, or in an unknown form")
    return None
