-- One row per stretch in which a queued job did not run, by what its own records show.
create or replace view job_states as
select
    *,
    if(is_ruled, '<none>', acct_group) as negotiated_group,
    -- A job that waits writes no events, so the negotiator's log shows how time passes.
    coalesce(
        ended_at,
        greatest(counts_until(started_at, last_known_at, horizon, last_sound_at), negotiated_until)
    ) as counted_until
from as_settings_have('derived_waits')
left join horizons using (pool, schedd)
left join (
    select pool, max(last_at) as negotiated_until
    from derived_reaches where family = 'negotiator' group by pool
) using (pool);

-- One row per stretch that a queued job spent not running, for one cause.
create or replace view waits as from waits_among('job_states', the_beginning(), the_end());
