-- One row per file that dates a job's events whole quarters of an hour from another file, because
-- one of them was read in the wrong zone. The less trusted file, or else the later, gives way.
create or replace temp table shifts as
with anchors as materialized (
    select
        job_key, code, second_of(time) as second, origin, file_id, source,
        coalesce(slot, execute_host, submit_host, '') as place
    from job_copies
    where (code in (ulog_submit(), ulog_execute()) or leaves_queue(code))
        and guessed is distinct from 'hour'
        and job_key in (select job_key from job_copies where origin != 'event_log')
),

pairs as (
    select
        job_key, code, own.file_id, own.origin, own.second, other.origin as other_origin,
        other.source as other_source, other.second as other_second,
        own.second - other.second as seconds
    from anchors as own
    join anchors as other using (job_key, code, place)
    where own.second % 900 = other.second % 900 and own.file_id != other.file_id
        and own.origin != 'event_log' and abs(own.second - other.second) between 900 and 14 * 3600
        and (origin_rank(own.origin), own.second) > (origin_rank(other.origin), other.second)
),

-- A job can start twice exactly an hour apart, but then a log has both starts.
votes as (
    select job_key, file_id, origin, seconds, min(other_source) as other_source, count(*) as votes
    from pairs
    anti join anchors as twin
        on twin.job_key = pairs.job_key and twin.code = pairs.code
        and twin.second = pairs.other_second and twin.file_id = pairs.file_id
    anti join anchors as other_twin
        on other_twin.job_key = pairs.job_key and other_twin.code = pairs.code
        and other_twin.second = pairs.second and other_twin.origin = pairs.other_origin
        and other_twin.file_id != pairs.file_id
    group by all
    having count(distinct code) > 1 or bool_or(origin != other_origin)
)

from votes
qualify row_number() over (partition by job_key, file_id, origin order by votes desc, seconds) = 1;

update job_copies as copy
set time = seconds_after(time, -seconds), zone_error = seconds, other_source = shifts.other_source
from shifts
where (copy.job_key, copy.file_id, copy.origin) = (shifts.job_key, shifts.file_id, shifts.origin);
