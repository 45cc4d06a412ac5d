-- The rows of a table, merged where one follows another with the same `subject` and `gist`.
-- The table needs a time `since`, and a time `until` that is NULL while the row still stands.
create or replace macro numbered_stretches(shown) as table
select *, sum(begins::int) over own as stretch
from (
    select *, ((lag(gist) over own, lag(until) over own) = (gist, since)) is not true as begins
    from query_table(shown)
    window own as (partition by pool, subject order by since)
)
window own as (partition by pool, subject order by since);

-- One row per stretch in which a machine's size, state and START stood.
create or replace view machines as
with shown as (
    select *, machine as subject, hash(cores, memory_mb, gpus, state, start) as gist
    from until_next_census('derived_machines')
)

select
    pool, subject as machine, min(since) as since, arg_max_null(until, since) as until, cores,
    memory_mb, gpus, state, start, arg_min(source, since) as source,
    arg_min(source_offset, since) as source_offset
from numbered_stretches('shown')
group by pool, subject, stretch, cores, memory_mb, gpus, state, start;

-- One row per stretch in which a submitter's standing stood.
create or replace view priorities as
with shown as (
    select *, submitter as subject, hash(acct_group, priority, factor, ceiling, share, used) as gist
    from until_next_census('derived_priorities') where priority is not null
)

select
    pool, subject as submitter, acct_group, min(since) as since,
    arg_max_null(until, since) as until,
    priority, factor, ceiling, share, used
from numbered_stretches('shown')
group by pool, subject, stretch, acct_group, priority, factor, ceiling, share, used;

-- One row per pool, hour and resource, with the means of that hour's censuses.
create or replace view capacity as
select
    pool, hour_start(hour_of(since)) as hour, resource, avg(installed) as installed,
    avg(claimed) as claimed, avg(stranded) filter (has_queue) as stranded, avg(drained) as drained,
    avg(wanted) filter (has_queue) as wanted
from derived_capacity
group by all;

-- One row per stretch in which a submitter starved, in a pool without groups, as far as the
-- censuses between the two times show it.
create or replace macro starved_users_between(first_time, last_time) as table
with starved as (
    select *, submitter as subject, 0 as gist
    from derived_priorities, (select starvation_share() as starving_below)
    where last_seen >= first_time and since <= last_time and wanted > 0 and not has_groups
        and (used = 0 or (
            least(entitled, used + wanted) - used >= 1
            and used < starving_below * least(entitled, used + wanted)
        ))
),

shown as (from until_next_census('starved')),

timed as (
    select *, sum(epoch(coalesce(until, last_seen)) - epoch(since))
        over (partition by pool, subject, stretch, cause) as cause_seconds
    from numbered_stretches('shown')
)

select
    pool, subject as submitter, min(since) as started_at,
    if(bool_or(coalesce(until > last_time, true)), null, max(last_seen)) as ended_at,
    epoch(max(least(last_seen, last_time))) - epoch(min(since)) as seconds,
    -- If cycles mostly passed the submitter by, what else held it up does not explain the whole.
    if(
        arg_max(cause, (cause_seconds, since)) = 'next_cycle' and count(distinct cause) > 1,
        'unknown', arg_max(cause, (cause_seconds, since))
    ) as cause,
    arg_max(wanted, since) as wanted_cores
from timed
group by pool, subject, stretch;

create or replace view starved_users as from starved_users_between(the_beginning(), the_end());
