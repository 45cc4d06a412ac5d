-- Two hours. Joining spans within such a slice of time keeps the work in step with their number.
create or replace macro slices(since, until)
    as range(second_of(since) // 7200, second_of(until) // 7200 + 1);

-- One row per moment at which the cause changes for a row of the table `idle`. `span` is the number
-- of the row of the table `causes` that holds from then on, 0 if the job has met no cycle yet, or
-- NULL. Only numbers are sorted here, since the moments are many.
create or replace macro wait_moments(idle, causes) as table
with own as (
    select
        stretch, started_at, counted_until, is_open,
        unnest([of_schedd(pool, schedd), of_job(pool, schedd, cluster_id, proc_id)]) as subject
    from query_table(idle)
    union all
    -- Until its first cycle, what was said of other jobs says nothing of this one.
    select
        stretch, greatest(started_at, first_cycle_at) as shares_from, counted_until, is_open,
        unnest([
            of_cluster(pool, schedd, cluster_id),
            of_submitter(pool, schedd, coalesce(submitter, owner)), of_group(pool, negotiated_group)
        ])
    from query_table(idle) as job
    where shares_from < counted_until or shares_from = job.started_at
        or (is_open and shares_from = counted_until)
),

subjects as (
    select *, unnest(slices(started_at, counted_until)) as slice
    from own where subject in (select subject from query_table(causes))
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
    select
        stretch, level, span, greatest(since, started_at) as since, until,
        started_at, counted_until, is_open
    from subjects
    join sliced using (subject, slice)
    where since <= counted_until and until > started_at
        and slice = second_of(greatest(since, started_at)) // 7200
        -- What was said of the job itself before this wait is about an earlier one.
        and (level not in (level_failed_start(), level_match(), level_job())
            or since >= started_at)
    union all
    select
        stretch, level_newness(), 0, started_at, first_cycle_at, started_at, counted_until, is_open
    from query_table(idle) where first_cycle_at > started_at
),

-- A span's number comes up where it begins and again where it ends. The spans of one level do not
-- overlap, so a running XOR is the number of the one that holds, plus one.
changes as (
    select stretch, level, time, change
    from (
        select *, unnest([since, until]) as time, (span + 1)::int as change
        from overlapping
    )
    where time < counted_until or (time = counted_until and (is_open or time = started_at))
    union all
    select stretch, null, started_at, 0 from query_table(idle)
)

select
    stretch, time,
    coalesce(
        nullif(bit_xor(bit_xor(if(level = level_schedd(), change, 0))) over life, 0),
        nullif(bit_xor(bit_xor(if(level = level_failed_start(), change, 0))) over life, 0),
        nullif(bit_xor(bit_xor(if(level = level_match(), change, 0))) over life, 0),
        nullif(bit_xor(bit_xor(if(level = level_negotiator(), change, 0))) over life, 0),
        nullif(bit_xor(bit_xor(if(level = level_job(), change, 0))) over life, 0),
        nullif(bit_xor(bit_xor(if(level = level_newness(), change, 0))) over life, 0),
        nullif(bit_xor(bit_xor(if(level = level_cluster(), change, 0))) over life, 0),
        nullif(bit_xor(bit_xor(if(level = level_submitter(), change, 0))) over life, 0),
        nullif(bit_xor(bit_xor(if(level = level_group(), change, 0))) over life, 0)
    )::bigint - 1 as span
from changes
group by stretch, time
window life as (partition by stretch order by time rows unbounded preceding);
