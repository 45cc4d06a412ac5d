-- Copies the stretch of time in the variable `stretch` to an earlier one, with other ids.
-- Jobs are copied whole, so those that outlast the stretch run on into the next.
create or replace temp macro stretch() as getvariable('stretch');
create or replace temp macro earlier(second) as second - stretch().copy * stretch().seconds;
create or replace temp macro lower_id(cluster) as cluster - stretch().copy * stretch().clusters;
create or replace temp macro renamed(name) as name || '.' || stretch().copy;

create or replace temp macro copied(events) as table
select * replace (
    md5(renamed(id))::uuid as id, to_timestamp(earlier(epoch(time))) as time,
    lower_id(cluster_id) as cluster_id, renamed(file_id) as file_id, renamed(source) as source
)
from query_table(events);

insert into raw_jobs
with own as (
    from raw_jobs
    where cluster_id between stretch().first_cluster and stretch().last_cluster
)

select * replace (
    earlier(toe_time) as toe_time, renamed(dag) as dag,
    format(
        '{}#{}.{}#{}', schedd, cluster_id, proc_id,
        earlier(split_part(global_job_id, '#', -1)::bigint)
    ) as global_job_id
)
from copied('own');

insert into raw_negotiator
with own as (from raw_negotiator where time >= stretch().since and time < stretch().until)

select * replace (earlier(log_started) as log_started) from copied('own');

insert into raw_dagman
with own as (from raw_dagman where time >= stretch().since and time < stretch().until)

select * replace (renamed(dag) as dag, lower_id(dagman_id) as dagman_id) from copied('own');
