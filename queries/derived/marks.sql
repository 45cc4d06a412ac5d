-- The marks that the rows of a table call for. It needs the columns that each macro names.

create or replace macro marks_of_hours(changed) as table
select 'hours' as part, 0 as key, pool, min(time) as first_at, max(time) as last_at
from query_table(changed)
group by pool, hour_of(time);

create or replace macro marks_of_cycles(changed) as table
select * replace ('cycles' as part, hash(first_at) as key) from marks_of_hours(changed);

-- Clusters are numbered in order of time. With the number at the head of the key, and the marks in
-- that order too, a chunk finds its marks without reading the millions that a rebuild has.
-- Two jobs that share a key are merely derived together.
create or replace macro marks_of_jobs(changed) as table
select
    'jobs' as part,
    ((cluster_id & 2147483647)::ubigint << 32) + (hash(pool, schedd, cluster_id, proc_id) >> 32)
        as key,
    pool, schedd, cluster_id, proc_id, min(time) as first_at, max(time) as last_at
from query_table(changed)
group by all
order by first_at;

create or replace macro marks_of_scripts(changed) as table
select
    'scripts' as part, hash(pool, schedd, node, hour_of(time) // 24) as key, pool, schedd, node,
    min(time) as first_at, max(time) as last_at
from query_table(changed)
group by all;

create or replace macro marks_of_dags(changed) as table
select
    'dags' as part, hash(pool, schedd, dag) as key, pool, schedd, dag,
    min(time) as first_at, max(time) as last_at
from query_table(changed)
group by all;

create or replace macro marks_of_censuses(changed) as table
select * replace ('census' as part, hash(first_at) as key) from marks_of_hours(changed);

create or replace macro marks_of_queued(changed) as table
select distinct 'queue' as part, hash(cluster_id) as key, cluster_id, now() as first_at
from query_table(changed);

create or replace macro marks_of_daemons(changed) as table
select * replace ('daemons' as part, hash(first_at) as key) from marks_of_hours(changed);

-- Blockers depend on the runs of the day before them, and of the hour after.
create or replace macro marks_of_loads(changed) as table
select distinct 'blockers' as part, hour as key, hour_start(hour) as first_at
from derived_log_spans
join (select pool, min(time) as since, max(time) as until from query_table(changed) group by pool)
    using (pool)
where hour_start(hour + 1) >= since and hour_start(hour - 25) <= until;

create or replace macro marks_of_blockers(changed) as table
select distinct 'blockers' as part, hour_of(time) as key, hour_start(key) as first_at
from query_table(changed);

-- The totalled hours of each span from `since` to `until`, and the hour before it: a wait's end
-- bears on the causes of its last minutes.
create or replace macro marks_of_waiting(spans) as table
select distinct 'waiting' as part, hour as key, pool, hour_start(hour) as first_at
from (
    select pool, unnest(range(greatest(first_hour, earliest), latest + 1)) as hour
    from (
        select distinct
            pool, first_hour, hour_of(since) - 1 as earliest,
            hour_of(least(until, hour_start(last_hour))) as latest
        from query_table(spans) join derived_totalled using (pool)
    )
);

-- For a table with rows of derived_waits: the old ones as `version` 1, and the new ones as -1.
create or replace macro marks_of_waits(versions) as table
with changed_ends as (
    select pool, schedd, cluster_id, proc_id, started_at, time
    from (
        select *, unnest([
            started_at, coalesce(ended_at, if(is_from_census, last_known_at, the_end()))
        ]) as time
        from query_table(versions) where by_admin_logs is not true
    )
    group by
        pool, time, started_at, if(time > started_at, leads_to_start, null), state, schedd,
        cluster_id, proc_id, owner, acct_group, submitter, request_cpus, request_memory_mb,
        request_gpus
    having sum(version) != 0
),

-- A wait that merely ends changes nothing before its end.
changed as (
    select pool, min(time) as since, max(time) as until
    from changed_ends group by pool, schedd, cluster_id, proc_id, started_at
)

from marks_of_waiting('changed');
