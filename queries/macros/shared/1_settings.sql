-- The rows of a table of jobs or runs as this session's settings have them: from the logs that it
-- believes, and with the groups that its rules give.
create or replace macro as_settings_have(derived) as table
select
    own.* replace (
        if(
            coalesce(acct_group = '<none>', true), coalesce(ruled_group, acct_group), acct_group
        ) as acct_group
    ),
    coalesce(own.acct_group = '<none>', true) and ruled_group is not null as is_ruled
from query_table(derived) as own
left join ruled_groups
    on pool = ruled_pool and owner = ruled_owner and began_at >= ruled_from
    and began_at < ruled_until
where is_believed(by_admin_logs);

-- How far a run or wait that is still going counts: to its schedd's horizon, or to its own job's
-- last event unless that is stray.
create or replace macro counts_until(started_at, last_known_at, horizon, last_sound_at)
    as greatest(started_at, horizon, if(last_known_at <= last_sound_at, last_known_at, null));
