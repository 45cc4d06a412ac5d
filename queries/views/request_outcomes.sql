-- One row per `Matched` or `Rejected` line, with the submitter's group.
create or replace macro request_outcomes_between(since, until) as table
with outcomes as (
    from negotiator_events_between(since, until) where kind in ('match', 'rejection')
),

configurations as (
    select
        pool,
        -- MatchLog often reaches further back than NegotiatorLog.
        if(row_number() over (partition by pool order by started_at) = 1, the_beginning(), started_at)
            as known_from,
        group_list(acct_groups) as configured
    from cycles_between(since, until)
    where acct_groups is not null
),

in_cycles as (
    select id, cycle_id, negotiating_group
    from cycle_lines_between(since, until)
    where kind in ('match', 'rejection')
)

select
    outcomes.* replace (submitter_group(submitter, configured) as acct_group),
    nullif(regexp_extract(schedd_address, '[?&]alias=([^&>]+)', 1), '') as schedd,
    cycle_id,
    negotiating_group
from outcomes
asof left join configurations on outcomes.pool = configurations.pool and time >= known_from
left join in_cycles using (id);
