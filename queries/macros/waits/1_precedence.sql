-- One row per piece of the time of each row of the table `slices`, with the rowid of the blocker
-- that counts then, if any: that of the lowest rank, then of the narrowest subject, then the latest.
create or replace macro prevailing(slices) as table
with spans as materialized (
    select
        asked.cluster_id, slice, blocker, cause_number,
        greatest(said.since, opens) as opens, least(said.until, closes) as closes,
        -- A match names the job that got the slot, and speaks only of the others in its cluster.
        if(about = 'cluster' and proc_id = named_proc and witness != 'matched', 1, width_of(about))
            as width,
        if(width = 1 or coalesce(said.shape = asked.shape, true), rank * 10 + width, null)
            as precedence
    -- No blocker joins the NULL, so it gives a span of the whole slice.
    from (select *, unnest(subjects_of(names) || [null]) as subject from query_table(slices)) as asked
    left join (
        select derived_blockers.rowid as blocker, * from derived_blockers join causes using (cause)
    ) as said
        on asked.subject = said.subject and asked.hour = said.hour
        and said.until > opens and said.since < closes
),

pieces as (
    select *, lead(time) over (partition by cluster_id, slice order by time) as next_at
    from (select distinct cluster_id, slice, unnest([opens, closes]) as time from spans)
)

-- The least of several plain numbers is found far quicker than the least of several rows.
select
    pieces.cluster_id, pieces.slice, time as since, next_at as until, min(precedence) % 10 as width,
    min(precedence) * 1e12::bigint - min(precedence * 1e12::bigint - blocker) as blocker,
    min(precedence) % 10 in (2, 3) and min(precedence * 100 + cause_number) % 100
        != min(precedence) * 100 - min(precedence * 100 - cause_number) as is_disputed
from pieces
left join (from spans where precedence is not null) as spans
    on pieces.cluster_id = spans.cluster_id and pieces.slice = spans.slice
    and opens <= time and time < closes
where next_at is not null
group by all;
