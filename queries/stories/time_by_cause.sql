-- One row per cause of waiting, the longest first. A job's story has its own, and no other's.
select
    pool,
    if($cluster is null, null, schedd) as schedd,
    if($proc is null, null, job_id) as job_id,
    cause,
    sum(seconds_within) as seconds,
    count(distinct job_id) as jobs,
    arg_max(detail, (not inferred, is_by_census, seconds_within, started_at)) as detail,
    arg_max(machine, (not inferred, is_by_census, seconds_within, started_at)) as machine,
    arg_max(witness, (not inferred, is_by_census, seconds_within, started_at)) as witness,
    arg_max(blocked_by, (not inferred, is_by_census, seconds_within, started_at)) as blocked_by,
    count(distinct detail) as details,
    count(distinct machine) as machines,
    bool_and(inferred) as inferred,
    bool_or(ended_at is null) as is_current
from (select *, witness is not distinct from 'census' as is_by_census from story_waits)
where seconds_within > 0 or ended_at is null
group by all
order by seconds desc, cause;
