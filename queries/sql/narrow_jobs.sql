-- Narrows the job views to the ids in job_scope, and works out each step that they share once.
-- Within a session, a temporary view or table takes the place of the view of its name.

-- Without `is true` this becomes a join, which DuckDB may build on the events' side.
create temp macro is_in_scope(in_pool, in_schedd, cluster, proc) as
    (job_key(in_pool, in_schedd, cluster, proc) in (select job_key from job_scope)) is true;

-- Most of their events lie near the period and are read in place; the others are fetched once.
set variable near = {since: $before - interval 1 day, until: $until + interval 1 day};

create temp table far_events as
from trusted_jobs
semi join (
    select distinct cluster_id from job_scope
    -- A 028 can be stamped a moment after its event.
    where first_at < $before - interval 23 hours or last_at > $until + interval 23 hours
) using (cluster_id)
where time not between getvariable('near').since and getvariable('near').until
    and is_in_scope(pool, schedd, cluster_id, proc_id);

create temp view scoped_jobs as
from trusted_jobs
where time between getvariable('near').since and getvariable('near').until
    and is_in_scope(pool, schedd, cluster_id, proc_id)
union all
from far_events;

create temp view scoped_history as
from stored_history where is_in_scope(pool, schedd, cluster_id, proc_id);

-- A job's groups are those of the last cycle before it or, if there was none, of the first.
set variable negotiated = (
    with jobs as (
        select least(min(first_at), $before) as since, greatest(max(last_at), $until) as until
        from job_scope
    ),

    pools as (
        select max(time) filter (time <= since) as last_before, min(time) as first_at
        from stored_negotiator, jobs
        where kind = 'cycle_finished'
        group by pool
    )

    select {
        since: coalesce(min(coalesce(last_before, first_at)), the_beginning()) - interval 1 day,
        until: greatest(coalesce(max(first_at), the_end()), (select until from jobs))
            + interval 1 day
    }
    from pools
);

create temp table scoped_configurations as
from group_configurations_between(getvariable('negotiated').since, getvariable('negotiated').until);

create temp table job_log_spans as from job_log_spans;
create temp table gaps as from gaps;
create temp table job_history as from job_history;
create temp table job_steps as from job_steps;
create temp table job_attributions as from job_attributions;
