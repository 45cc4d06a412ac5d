-- Two hours. Joining spans within such a slice of time keeps the work in step with their number.
create or replace macro slices(since, until)
    as range(second_of(since) // 7200, second_of(until) // 7200 + 1);

-- One row per moment at which the cause changes for a row of the table `idle`. `span` is the number
-- of the row of the table `causes` that holds from then on, 0 if the job has met no cycle yet, or
-- NULL. Only numbers are sorted here, since the moments are many.
create or replace macro wait_moments(idle, causes) as table
with subjects as (
    select stretch, subject, started_at, counted_until, unnest(slices(started_at, counted_until))
        as slice
    from (
        select
            stretch, started_at, counted_until,
            unnest([
                hash(pool, schedd), hash(pool, schedd, cluster_id, proc_id),
                hash(pool, schedd, cluster_id), hash(pool, schedd, coalesce(submitter, owner)),
                hash(pool, negotiated_group)
            ]) as subject
        from query_table(idle)
    )
    where subject in (select subject from query_table(causes))
),

sliced as (
    select
        span, level, subject, started_at as since, ended_at as until,
        unnest(slices(started_at,
            least(ended_at, (select max(counted_until) from query_table(idle)))))
            as slice
    from query_table(causes)
),

overlapping as (
    select stretch, level, span, greatest(since, started_at) as since, until
    from subjects
    join sliced using (subject, slice)
    where since <= counted_until and until > started_at
        and slice = second_of(greatest(since, started_at)) // 7200
        -- What was said of the job itself before this wait is about an earlier one.
        and (level not in (1, 3) or since >= started_at)
    union all
    -- Until its first cycle, what was said of other jobs says nothing of this one.
    select stretch, 4, 0, started_at, first_cycle_at
    from query_table(idle) where first_cycle_at > started_at
),

-- A span adds its number where it begins, and takes it away where it ends. The spans of one level
-- do not overlap, so a running sum is the number of the one that holds, plus one.
changes as (
    select stretch, level, unnest([since, until]) as time, unnest([span + 1, -span - 1]) as change
    from overlapping
    union all
    select stretch, null, started_at, 0 from query_table(idle)
),

sums as (
    select
        stretch, time,
        sum(sum(if(level = 0, change, 0))) over life as of_schedd,
        sum(sum(if(level = 1, change, 0))) over life as of_match,
        sum(sum(if(level = 2, change, 0))) over life as of_negotiator,
        sum(sum(if(level = 3, change, 0))) over life as of_job,
        sum(sum(if(level = 4, change, 0))) over life as of_newness,
        sum(sum(if(level = 5, change, 0))) over life as of_cluster,
        sum(sum(if(level = 6, change, 0))) over life as of_submitter,
        sum(sum(if(level = 7, change, 0))) over life as of_group
    from changes
    join (select stretch, counted_until, is_open, started_at from query_table(idle)) using (stretch)
    where time < counted_until or (time = counted_until and (is_open or time = started_at))
    group by stretch, time
    window life as (partition by stretch order by time rows unbounded preceding)
)

select
    stretch, time,
    coalesce(
        nullif(of_schedd, 0), nullif(of_match, 0), nullif(of_negotiator, 0), nullif(of_job, 0),
        nullif(of_newness, 0), nullif(of_cluster, 0), nullif(of_submitter, 0), nullif(of_group, 0)
    )::bigint - 1 as span
from sums;
