-- The marks that the rows of a table call for. It needs the columns that each macro names.

create or replace macro marks_of_hours(changed) as table
select 'hours' as part, 0 as key, pool, min(time) as first_at, max(time) as last_at
from query_table(changed)
group by pool, hour_of(time);

create or replace macro marks_of_cycles(changed) as table
select * replace ('cycles' as part, hash(first_at) as key) from marks_of_hours(changed);

create or replace macro marks_of_jobs(changed) as table
select
    'jobs' as part, hash(pool, schedd, cluster_id, proc_id) as key, pool, schedd, cluster_id,
    proc_id, min(time) as first_at, max(time) as last_at
from query_table(changed)
group by all;

create or replace macro marks_of_scripts(changed) as table
select
    'scripts' as part, hash(pool, schedd, node, hour_of(time) // 24) as key, pool, schedd, node,
    min(time) as first_at, max(time) as last_at
from query_table(changed)
group by all;

create or replace macro marks_of_daemons(changed) as table
select * replace ('daemons' as part, hash(first_at) as key) from marks_of_hours(changed);
