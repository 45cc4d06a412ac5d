-- One row per schedd that had events by $at, with its failed scripts until then.
with failures as (
    select
        pool, schedd, count(*) filter (script = 'post') as post, count(*) filter (script = 'pre')
            as pre
    from script_runs
    where failed and time <= coalesce(to_timestamp($at), the_end())
    group by all
)

select pool, schedd, coalesce(post, 0) as post, coalesce(pre, 0) as pre
from (
    select distinct pool, schedd
    from derived_log_spans where family in ('jobs', 'dagman')
        and first_at <= coalesce(to_timestamp($at), the_end())
)
left join failures using (pool, schedd);
