"""The little that a parser must remember to resume. It is saved with the file's position."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class ClockState:
    last: int | None = None
    year: int | None = None
    year_guessed: bool = False
    # The first-pass reading of a stamp that a run's length showed to be in the second pass.
    second_pass_from: int | None = None


@dataclass(slots=True)
class NegotiatorState:
    log_started: int | None = None
    # Files begun in the same second share `log_started`, so positions run on across them.
    position_base: int = 0
    last_position: int = 0
    new_file: bool = True
    saw_negotiation: bool = False
    # The first piece of a line that rotation split, and its time.
    fragment: str | None = None
    fragment_time: int = 0


@dataclass(slots=True)
class Echo:
    """DAGMan's latest account of an event in the nodes log."""

    event: str
    node: str
    job: str | None
    time: int
    exact: bool


@dataclass(slots=True)
class Submission:
    """How a run of DAGMan was started, which decides how it read its DAG files."""

    # Where the run begins in dagman.out.
    offset: int = 0
    dag_files: list[str] = field(default_factory=list)
    use_dag_dir: bool = False
    outfile_dir: str = ""
    nodes_log: str = ""
    rescue_file: str = ""
    new_parser: bool = False
    # Whether the nodes of several DAG files get their file's number before their names.
    numbers_nodes: bool = True


@dataclass(slots=True)
class DagmanState:
    dagman_id: int | None = None
    dag_name: str = ""
    # Names the submission that began the work. Recovery keeps it, so replays repeat ids.
    run: str = ""
    earlier_run: str = ""
    replaying: bool = False
    verbose: bool = False
    echo: Echo | None = None
    # The last node and error mentioned, for the lines that refer to them without naming them.
    node: str | None = None
    start_error: str | None = None
    # The number of nodes, from the line that gives it until the counts that follow.
    size: int | None = None
    # How many verdicts without an event time each node has had. A replay skips that many.
    verdicts: dict[str, int] = field(default_factory=dict)
    earlier_verdicts: dict[str, int] = field(default_factory=dict)
    # The last few runs, and the last of DAGMan's arguments, which the next may be the value of.
    submissions: list[Submission] = field(default_factory=list)
    argument: str = ""

    def submission_at(self, offset: int) -> Submission:
        earlier = (each for each in reversed(self.submissions) if each.offset <= offset)
        return next(earlier, None) or Submission()


@dataclass(slots=True)
class Banner:
    """What a daemon has said of itself so far, as it starts."""

    daemon: str
    offset: int
    name: str | None = None
    pid: int | None = None
    down_since: int | None = None


@dataclass(slots=True)
class Pending:
    """A reason that a log gave, which becomes an event if a later line shows its effect."""

    reason: str
    text: str
    offset: int


@dataclass(slots=True)
class DaemonState:
    read_since: int | None = None
    banner: Banner | None = None
    host: str | None = None
    address: str | None = None
    pid: int | None = None
    # The daemon's name in DAEMON_LIST, or a starter's slot.
    name: str | None = None
    has_exited: bool = False
    last_error: str | None = None
    # A starter has yet to start its job, or has been told to give it up.
    is_preparing: bool = False
    is_dismissed: bool = False
    # The submitter for which a schedd last began to negotiate, and the stamp of that line.
    submitter: str | None = None
    submitter_stamp: str = ""
    # The master's daemons by pid, a machine's jobs by slot, and reasons by slot or match.
    children: dict[str, str] = field(default_factory=dict)
    jobs: dict[str, str] = field(default_factory=dict)
    pending: dict[str, Pending] = field(default_factory=dict)
    # By pid, what the master's daemons are called in ids; "" for their names in DAEMON_LIST.
    children_in_ids: dict[str, str] = field(default_factory=dict)
    # The pids whose start was read, and that the master has not asked to stop since.
    meant_to_run: dict[str, bool] = field(default_factory=dict)

    def forget_process(self) -> None:
        self.children, self.jobs, self.pending = {}, {}, {}
        self.children_in_ids, self.meant_to_run = {}, {}


@dataclass(slots=True)
class DumpState:
    """One dump of ads. A file may hold several, and the next begins where the first ad recurs."""

    first_ad: str = ""
    heard_at: int | None = None
    collector_started: int | None = None
    # The time of each part that has begun.
    begun: dict[str, int] = field(default_factory=dict)
    last_digest: str = ""


@dataclass(slots=True)
class ParserState:
    clock: ClockState = field(default_factory=ClockState)
    # How often each key has come up in the last few seconds.
    ordinals: dict[int, dict[str, int]] = field(default_factory=dict)
    skipping: bool = False
    damaged_in_a_row: int = 0
    # Jobs or DAGMan runs that have begun and not ended: more is sure to be written.
    open_work: int = 0
    negotiator: NegotiatorState = field(default_factory=NegotiatorState)
    dagman: DagmanState = field(default_factory=DagmanState)
    daemon: DaemonState = field(default_factory=DaemonState)
    dump: DumpState = field(default_factory=DumpState)

    def enter_next_file(self) -> None:
        """Carry on in the file that rotation began."""
        self.skipping = False
        self.damaged_in_a_row = 0
        self.negotiator.new_file = True
