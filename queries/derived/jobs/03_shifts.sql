-- One row per file that dates a job's events whole quarters of an hour from another log, because
-- one of them was read in the wrong zone. The less trusted file, or else the later, gives way.
create or replace temp table shifts as
with anchors as materialized (
    select
        job_key, code, second_of(time) as second, origin, source,
        if(origin = 'event_log', '', file_id) as log,
        coalesce(slot, execute_host, submit_host, '') as place
    from job_copies
    where (code in (ulog_submit(), ulog_execute(), ulog_evicted()) or leaves_queue(code))
        and guessed is distinct from 'hour'
        and job_key in (
            select job_key from job_copies
            group by job_key
            having bool_or(origin != 'event_log')
                and min(hash(origin, file_id)) != max(hash(origin, file_id))
        )
),

logs as materialized (
    select job_key, log, origin, list(second) as seconds from anchors group by all
),

offsets as (
    select
        job_key, own.log, own.origin, other.log as other_log, other.origin as other_origin,
        own.second - other.second as error, min(other.source) as other_source, count(*) as twins
    from anchors as own
    join anchors as other using (job_key, code, place)
    where own.second % 900 = other.second % 900 and own.log != other.log
        and abs(own.second - other.second) <= 14 * 3600
        and (origin_rank(own.origin), own.second) >= (origin_rank(other.origin), other.second)
    group by all
),

-- Two records can be so far apart by chance. In the wrong zone, all that both logs reach are.
proven as (
    select
        offsets.*,
        greatest(list_min(own.seconds) - error, list_min(other.seconds)) as since,
        least(list_max(own.seconds) - error, list_max(other.seconds)) as until
    from offsets
    join logs as own using (job_key, log, origin)
    join logs as other
        on other.job_key = offsets.job_key and other.log = other_log and other.origin = other_origin
    where (twins > 1 or offsets.origin != other_origin)
        and len([s for s in own.seconds if s - error between since and until]) <= twins
        and len([s for s in other.seconds if s between since and until]) <= twins
)

select job_key, log as file_id, origin, error, other_source
from proven
qualify error != 0 and row_number() over (
    partition by job_key, log, origin order by error != 0, twins desc, error, other_source
) = 1;

update job_copies as copy
set time = seconds_after(time, -error), zone_error = error, other_source = shifts.other_source
from shifts
where (copy.job_key, copy.file_id, copy.origin) = (shifts.job_key, shifts.file_id, shifts.origin);
