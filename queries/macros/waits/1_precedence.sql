-- One row per piece of the time of each row of the table `slices`, with what the blocker says
-- that counts then, if any. Of the negotiator's verdicts, only the one about the fewest jobs is
-- heard. Then proof counts before inference, a lower rank before a higher, and the census first.
create or replace macro prevailing(slices) as table
with spans as materialized (
    select
        asked.cluster_id, slice, cause_number, is_verdict,
        greatest(said.since, opens) as opens, least(said.until, closes) as closes,
        -- A match names the job that got the slot, and speaks only of the others in its cluster.
        if(about = 'cluster' and proc_id = named_proc and witness != 'matched', 1, width_of(about))
            as width,
        if(blocker is not null and (width = 1 or coalesce(said.shape = asked.shape, true)), {
            is_inferred: not proven,
            -- A rejection for no known cause still refutes `next_cycle`. A match does not.
            rank: if(witness = 'matched' and cause = 'unknown', 99, rank),
            is_logged: witness != 'census', width: width, age: -blocker
        }, null) as claim,
        struct_pack(
            cause, witness, proven, blocked_by, said_machine := machine, said_detail := detail,
            said_since := said.since
        ) as says
    -- No blocker joins the NULL, so it gives a span of the whole slice.
    from (select *, unnest(subjects_of(names) || [null]) as subject from query_table(slices))
        as asked
    left join (
        select
            derived_blockers.rowid as blocker,
            * replace (if(cause = 'unknown', null, cause_number) as cause_number),
            hindsight is not null or witness = 'later_match' as is_verdict
        from derived_blockers join causes using (cause)
    ) as said
        on asked.subject = said.subject and asked.hour = said.hour
        and said.until > opens and said.since < closes
),

pieces as (
    select *, lead(time) over (partition by cluster_id, slice order by time) as next_at
    from (select distinct cluster_id, slice, unnest([opens, closes]) as time from spans)
),

heard as (
    select
        pieces.cluster_id, pieces.slice, time, next_at,
        min({width: width, claim: claim}) filter (is_verdict).claim as verdict,
        min(claim) filter (not is_verdict) as other,
        arg_min(cause_number, width * 100 + cause_number) filter (is_verdict) as first_cause,
        arg_min(cause_number, width * 100 - cause_number) filter (is_verdict) as last_cause
    from pieces
    left join (from spans where claim is not null) as spans
        on pieces.cluster_id = spans.cluster_id and pieces.slice = spans.slice
        and opens <= time and time < closes
    where next_at is not null
    group by all
)

select
    heard.cluster_id, heard.slice, time as since, next_at as until, unnest(says),
    least(verdict, other).width as width,
    least(verdict, other) = verdict and verdict.width in (2, 3) and first_cause != last_cause
        as is_disputed
from heard
left join spans
    on heard.cluster_id = spans.cluster_id and heard.slice = spans.slice
    and spans.claim.age = least(verdict, other).age;
