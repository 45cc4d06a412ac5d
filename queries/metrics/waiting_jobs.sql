-- How many of a pool's jobs wait for each cause at $at. Its latest cycle was at $since.
with stretches as materialized (
    from job_states
    where pool = $pool and started_at <= to_timestamp($at)
        and (ended_at > to_timestamp($at) or ended_at is null)
)

select cause, count(*) as jobs
from (
    select arg_max(why.cause, time) as cause
    from wait_pieces('stretches', to_timestamp($since), to_timestamp($at))
    group by job_id
)
group by all;
