-- One row per stretch in which a queued job did not run, by what its own records show.
create or replace view job_states as
select
    *,
    if(is_ruled, '<none>', acct_group) as negotiated_group,
    -- A job that waits writes no events, so the negotiator's log or the census shows how time
    -- passes.
    coalesce(ended_at, if(
        is_from_census, greatest(started_at, last_known_at),
        greatest(counts_until(started_at, last_known_at, horizon, last_sound_at), watched_until)
    )) as counted_until
from as_settings_have('derived_waits')
left join horizons using (pool, schedd)
left join (
    select pool, max(last_at) filter (family = 'negotiator') as negotiated_until,
        max(last_at) as watched_until
    from derived_reaches where family in ('negotiator', 'census') group by pool
) using (pool);

-- One row per stretch that a queued job spent not running, for one cause.
create or replace view waits as from waits_among('job_states', the_beginning(), the_end());
