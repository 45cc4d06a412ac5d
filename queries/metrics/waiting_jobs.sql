-- How many of a pool's jobs wait for each cause at $at. Its latest cycle was at $since.
with stretches as materialized (
    select row_number() over () as stretch, *
    from job_states
    where pool = $pool and started_at <= to_timestamp($at)
        and (ended_at > to_timestamp($at) or ended_at is null)
),

witnessed as (from blockers_between(to_timestamp($since), to_timestamp($at)))

select cause, count(*) as jobs
from (
    select arg_max(why.cause, time) as cause
    from wait_pieces('stretches', 'witnessed', to_timestamp($since), to_timestamp($at))
    group by stretch
)
group by all;
