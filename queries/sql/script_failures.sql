-- One row per schedd and kind of script, even before any has failed.
with schedds as (
    select distinct pool, schedd from raw_jobs
    union
    select distinct pool, schedd from raw_dagman
    union
    select unnest($pools::varchar[]), unnest($schedds::varchar[])
),

failures as (
    select pool, schedd, script, count(*) as failures
    from script_runs_between(the_beginning(), coalesce(to_timestamp($at), the_end()))
    where failed
    group by all
)

select pool, schedd, script, coalesce(failures, 0) as failures
from schedds
cross join (values ('pre'), ('post')) as scripts(script)
left join failures using (pool, schedd, script)
order by all;
