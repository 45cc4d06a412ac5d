"""What tests share. The everyday helpers can be imported from here."""

# ruff: noqa: F401
from tests.support.driving import (
    contents,
    context_for,
    count,
    load,
    load_apart,
    load_pools,
    load_sources,
    loaded,
    metric,
    metrics,
    parse,
    rows,
    samples,
    site,
    value,
)
from tests.support.job_logs import (
    ME,
    ad,
    append,
    epoch_ad,
    event_log_header,
    executing,
    history_ad,
    job_event,
    jobs,
    naming,
    post_script,
    submitted,
    terminated,
)
from tests.support.negotiator_logs import (
    AT,
    FINISHED,
    NO_MATCH,
    REJECTED,
    STARTED,
    asks,
    cycle,
    daemon_log,
    history,
    matched,
)
from tests.support.places import CAPTURES, DATA, FAILED_POST_NODES, PUBLIC, ROOT, TRUTH, ZONES
from tests.support.processes import (
    ANY_PORT,
    COMMAND,
    Process,
    as_root,
    eventually,
    failure,
    mostly,
    poolwatch,
    require,
    without_privilege,
)
from tests.support.times import stamp, utc
