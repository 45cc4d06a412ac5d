-- One row per state and reason. Reasons that differ only in names and numbers count as one.
select
    state, cause, min(detail) as detail, count(distinct detail) as details, count(*) as jobs,
    sum(count(*)) over (partition by state)::bigint as in_state
from listed_jobs
group by state, cause, if(state = 'failed', detail, reason_pattern(detail))
qualify row_number() over (partition by state order by jobs desc, cause, min(detail)) <= 5
order by
    list_position(['held', 'idle', 'running', 'failed', 'POST failed', 'removed', 'succeeded'],
        state),
    jobs desc, cause, detail;
