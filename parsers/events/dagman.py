"""Events of dagman.out."""

from typing import Literal

from pydantic import Field

from poolwatch.parsers.events.base import Id, Integer, LogEvent, Words

Script = Literal["pre", "post", "hold"]


class DagEvent(LogEvent):
    schedd: str
    dag: str = Field(description="The log's path without its suffix.")
    dagman_id: Integer | None = Field(None, description="The cluster of the DAGMan job.")
    file_owner: str | None = None


class DagMarker(DagEvent):
    """A line that says no more than its kind."""

    kind: Literal["dag_started", "dag_recovering", "dag_recovered", "dag_aborting", "dag_succeeded"]


class DagFile(DagEvent):
    """A file that the run reads or writes, spelt as DAGMan has it."""

    kind: Literal["dag_input", "dag_nodes_log", "dag_rescue_read", "dag_rescue_written"]
    text: str


class DagExited(DagEvent):
    kind: Literal["dag_exited"]
    exit_code: Integer


class DagRemoved(DagEvent):
    kind: Literal["dag_removed"]


class DagUnparsable(DagEvent):
    kind: Literal["dag_unparsable"]
    text: str = Field(description="The file that DAGMan found a mistake in.")


class DagThrottled(DagEvent):
    """DAGMan has held back nodes that were ready."""

    kind: Literal["dag_throttled"]
    text: str = Field(description="The limit, such as `-MaxJobs limit (1)`.")


class DagError(DagEvent):
    """DAGMan could not parse a file, or submit a node."""

    kind: Literal["dag_error"]
    text: Words


class DagProgress(DagEvent):
    """DAGMan's counts of nodes: once it has read its files, and then whenever they change."""

    kind: Literal["dag_parsed", "dag_progress"]
    total_nodes: Integer
    done_nodes: Integer
    failed_nodes: Integer | None = None
    futile_nodes: Integer | None = None


class NodesListed(DagEvent):
    """Nodes that the DAG's files declare, or mark as done before the run begins."""

    kind: Literal["nodes_declared", "nodes_premarked"]
    text: str = Field(description="Their names, with spaces between.")


class NodesLinked(DagEvent):
    """Each of the children waits for all of the parents. Both are names with spaces between."""

    kind: Literal["nodes_linked"]
    parents: str
    children: str
    weak: bool = Field(False, description="The children run even if a parent fails.")


class NodeEvent(DagEvent):
    node: str


class NodeFailed(NodeEvent):
    """A node could not be submitted, or is listed in the summary of failures."""

    kind: Literal["node_submit_failed", "node_failed"]
    text: Words | None = None


class NodeRetried(NodeEvent):
    """Its time is that of the failure that it answers."""

    kind: Literal["node_retried"]
    retry: Integer
    max_retries: Integer


class ScriptNotice(NodeEvent):
    """`text` is why the script could not start, or its command."""

    kind: Literal["script_started", "script_deferred", "script_unstartable", "script_command"]
    script: Script
    text: Words | None = None


class NodeJobEvent(NodeEvent):
    cluster_id: Integer | None = None
    proc_id: Integer | None = None
    subproc_id: Integer | None = None


class NodeSubmitted(NodeJobEvent):
    kind: Literal["node_submitted"]


class Verdict(NodeJobEvent):
    exit_code: Integer | None = None
    signal: Integer | None = Field(None, description="The raw wait status: a core dump adds 128.")
    exact_time: bool = Field(description="False if `time` is only when DAGMan noticed.")


class NodeJobEnded(Verdict):
    """With neither exit code nor signal, the job was removed."""

    kind: Literal["node_job_ended"]


class ScriptEnded(Verdict):
    kind: Literal["script_ended"]
    script: Script
    skipped_node: bool = Field(False, description="The exit code is the node's PRE_SKIP value.")


class ScriptDetail(NodeEvent):
    """What the DAG file and the debug file say of a failed script. `text` is its output's end."""

    kind: Literal["script_detail"]
    script: Script
    verdict_id: Id
    command: Words
    debug_file: str | None = None
    text: Words | None = None
