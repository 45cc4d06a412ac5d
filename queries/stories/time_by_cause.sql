-- One row per cause of waiting, the longest first. A job's story has its own, and no other's.
-- The words are those of a wait that goes on, if any does.
select
    pool,
    if($cluster is null, null, schedd) as schedd,
    if($proc is null, null, job_id) as job_id,
    cause,
    sum(seconds_within) as seconds,
    count(distinct job_id) as jobs,
    count(*) filter (ended_at is null) as jobs_now,
    unnest(arg_max(
        {
            detail: detail, machine: machine, witness: witness, blocked_by: blocked_by,
            hold: coalesce(hold, {code: null, subcode: null})
        },
        (
            cause = 'held' and ended_at is null, detail is not null, not inferred,
            witness is not distinct from 'census', seconds_within, started_at
        )
    )),
    count(distinct detail) as details,
    count(distinct machine) as machines,
    bool_and(inferred) as inferred,
    bool_or(ended_at is null) as is_current
from story_waits
where seconds_within > 0 or ended_at is null
group by 1, 2, 3, 4
order by seconds desc, cause;
