-- An hour. Joining spans within such a slice of time keeps the work in step with their number.
create or replace macro slices(since, until)
    as range(hour_of(since), hour_of(until) + 1);

-- A word holds a 32-bit number for each of four levels, or 0.
create or replace macro number_in(word, place)
    as nullif(((word >> (32 * place)::uhugeint) & 4294967295::uhugeint)::uinteger, 0);
create or replace macro lowest_level_in(word)
    as coalesce(number_in(word, 0), number_in(word, 1), number_in(word, 2), number_in(word, 3));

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
    select *, unnest(slices(greatest(started_at, first_cause_at), counted_until)) as slice
    from own, (select min(started_at) as first_cause_at from query_table(causes))
    -- With `is true`, DuckDB hashes the causes' subjects, which are the fewer.
    where (subject in (select subject from query_table(causes))) is true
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
        and slice = hour_of(greatest(since, started_at))
        -- What was said of the job itself before this wait is about an earlier one.
        and (level not in (level_failed_start(), level_match(), level_job())
            or since >= started_at)
    union all
    -- A job is new until it shares its cluster's causes, so the two take the same level.
    select
        stretch, level_cluster(), 0, started_at, first_cycle_at, started_at, counted_until, is_open
    from query_table(idle) where first_cycle_at > started_at
),

-- A span's number comes up where it begins and again where it ends. The spans of one level do not
-- overlap, so a running XOR is the number of the one that holds, plus one. Four levels share a
-- word, as each running figure is slow.
changes as (
    select stretch, level, time, (span + 1)::uinteger::uhugeint << (32 * (level % 4))::uhugeint
        as change
    from (select *, unnest([since, until]) as time from overlapping)
    where time < counted_until or (time = counted_until and (is_open or time = started_at))
    union all
    -- A stretch that is not new at its start has no change there yet, and needs a moment.
    select stretch, 0, started_at, 0::uhugeint
    from query_table(idle) where (first_cycle_at > started_at) is not true
),

held as (
    select
        stretch, time, lead(time) over life as next_at,
        bit_xor(bit_xor(if(level < 4, change, 0::uhugeint))) over life as lower_levels,
        bit_xor(bit_xor(if(level < 4, 0::uhugeint, change))) over life as higher_levels
    from changes
    group by stretch, time
    window life as (partition by stretch order by time rows unbounded preceding)
)

select stretch, time, next_at, lowest_level_in(word)::bigint - 1 as span
from (select *, if(lower_levels = 0, higher_levels, lower_levels) as word from held);
