-- How many of a pool's jobs wait for each cause at $at. Its latest cycle was at $since.
with stretches as (
    from job_states
    where pool = $pool and started_at <= to_timestamp($at)
        and (ended_at > to_timestamp($at) or ended_at is null)
)

select cause, count(distinct job_id) as jobs
from waits_among('stretches', to_timestamp($since), to_timestamp($at))
where started_at <= to_timestamp($at) and coalesce(ended_at > to_timestamp($at), true)
group by all;
