-- The keys under which a job, or a row of blockers, is filed: from the narrowest to the widest.
create or replace macro subjects_of(e) as [
    hash(1, e.pool, e.schedd, e.cluster_id, e.proc_id),
    hash(2, e.pool, e.schedd, e.cluster_id),
    -- The negotiator names only the first of a submitter's alike jobs, whatever their clusters.
    hash(3, e.pool, e.schedd, e.submitter),
    hash(4, e.pool, e.submitter),
    hash(5, e.pool, e.acct_group),
    hash(6, e.pool, e.schedd),
    hash(7, e.pool)
];

create or replace macro widths_of(about) as case about
    when 'job' then [1] when 'job and alike' then [1, 2, 3] when 'alike' then [2, 3]
    when 'submitter' then [4] when 'group' then [5] when 'schedd' then [6] when 'pool' then [7]
end;

create or replace macro hours_of(since, until) as range(hour_of(since), hour_of(until) + 1);

-- One row per piece of the time of a row of the table `kinds`, with the number of the row of the
-- table `blockers` that counts then, if any. The cause of the lowest rank counts, then the
-- narrowest subject, then the highest number. Joining hour by hour keeps the work linear.
create or replace macro prevailing(kinds, blockers) as table
with filed as (
    select *, subjects[width] as subject, unnest(hours_of(since, least(until, last_at))) as hour
    from (
        select
            blocker, subjects_of(e) as subjects, unnest(widths_of(about)) as width, shape, since,
            until, rank, cause_number
        from query_table(blockers) as e join causes using (cause)
    ), (select max(until) as last_at from query_table(kinds))
),

-- A second is added so that a wait of no length has a cause too.
hours as materialized (
    select
        row_number() over () as slice, kind, shape, subjects, hour,
        greatest(epoch_ms(since), 3600000 * hour) as since,
        least(epoch_ms(until) + 1000, 3600000 * (hour + 1)) as until
    from (select *, unnest(hours_of(since, until)) as hour from query_table(kinds))
),

spans as materialized (
    select
        slice, blocker, cause_number, rank * 10 + width as precedence,
        greatest(epoch_ms(filed.since), asked.since) as since,
        least(coalesce(epoch_ms(filed.until), asked.until), asked.until) as until
    from (select *, unnest(subjects) as subject from hours) as asked
    join filed using (subject, hour)
    where coalesce(epoch_ms(filed.until) > asked.since, true)
        and epoch_ms(filed.since) < asked.until
        and (width = 1 or coalesce(filed.shape = asked.shape, true))
),

pieces as (
    select slice, time, lead(time) over (partition by slice order by time) as next_at
    from (
        select slice, unnest([since, until]) as time from spans
        union
        select slice, unnest([since, until]) from hours
    )
),

-- The least of several plain numbers is found far quicker than the least of several rows.
decided as (
    select
        pieces.slice, time, next_at, min(precedence) % 10 as width,
        min(precedence) * 1e12::bigint - min(precedence * 1e12::bigint - blocker) as blocker,
        min(precedence * 100 + cause_number) - min(precedence) * 100 as first_cause,
        min(precedence) * 100 - min(precedence * 100 - cause_number) as last_cause
    from pieces
    left join spans on pieces.slice = spans.slice and since <= time and time < until
    where next_at is not null
    group by all
)

select
    kind, hour, make_timestamptz(1000 * time) as since, make_timestamptz(1000 * next_at) as until,
    blocker, width, width in (2, 3) and first_cause != last_cause as is_disputed
from decided join hours using (slice);
