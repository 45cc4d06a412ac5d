-- Of the causes that hold for a job at once, the one of the lowest level counts.
-- wait_moments has room for the levels 0 to 7.
create or replace macro level_schedd() as 0;
create or replace macro level_failed_start() as 1;
create or replace macro level_match() as 2;
create or replace macro level_negotiator() as 3;
create or replace macro level_job() as 4;
create or replace macro level_cluster() as 5;
create or replace macro level_submitter() as 6;
create or replace macro level_group() as 7;

-- Whom a cause is about. The tags keep a group from being taken for a schedd of the same name.
create or replace macro of_schedd(pool, schedd) as hash('schedd', pool, schedd);
create or replace macro of_job(pool, schedd, cluster_id, proc_id)
    as hash('job', pool, schedd, cluster_id, proc_id);
create or replace macro of_cluster(pool, schedd, cluster_id)
    as hash('cluster', pool, schedd, cluster_id);
create or replace macro of_submitter(pool, schedd, name) as hash('submitter', pool, schedd, name);
create or replace macro of_group(pool, name) as hash('group', pool, name);

create or replace macro verdict(cause, detail, machine, inferred) as
    {cause: cause::varchar, detail: detail::varchar, machine: machine::varchar, inferred: inferred};

-- What is inferred for a cycle rests on whole days around it, whatever period is asked for.
create or replace macro day_number(at_time) as second_of(at_time) // 86400;
create or replace macro week_before(at_time) as seconds_after(at_time, -8 * 86400);
create or replace macro week_after(at_time) as seconds_after(at_time, 8 * 86400);

-- At least episode_gap_seconds(), and a constant. That macro has a subquery, and a range of time
-- that depends on one makes DuckDB scan all time.
create or replace macro episode_gap_bound() as coalesce(getvariable('episode_gap_bound'), 600000);
