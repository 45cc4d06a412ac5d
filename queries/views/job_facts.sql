-- One row per job: what its events say, and the id of its row of history. It may lack either.
create or replace view job_facts as
with logged as (
    select
        job_id, pool, schedd, cluster_id, proc_id,
        min(step) as first_step,
        first_step = 1 as is_first_with_id,
        min(time) as first_seen_at,
        max(time) as last_seen_at,
        min(time) filter (code = 0) as submitted_at,
        min(time) filter (code in (1, 14)) as first_started_at,
        -- 005 can be written twice, and be followed by a 009.
        arg_min(
            {time: time, code: code, exit_code: exit_code, signal: signal, reason: reason}, step
        )
            filter (code in (5, 9)) as ending,
        arg_max(code, step) filter (code in (0, 1, 4, 6, 7, 10, 11, 12, 13, 14, 24)) as last_code,
        min(submit_host) as submit_host,
        min(dag_node) as dag_node,
        min(notes) as notes,
        case
            when bool_or(code = 14 or execute_host = 'MPI_job') then 11
            when bool_or(code in (17, 27) or regexp_matches(execute_host, '^\w+ ')) then 9
            when bool_or(slot is not null) then null
            when min(execute_host) = min(submit_host) or min(execute_host) like '%sock=schedd%'
                then 7
            when min(execute_host) like '%sock=starter%' then 12
        end as apparent_universe,
        arg_min(source, step) as source,
        arg_min(source_offset, step) as source_offset
    from job_steps
    group by all
),

history as materialized (
    select id, time, pool, schedd, cluster_id, proc_id, queued, queued_at, source, source_offset
    from job_history
),

-- A 000 can be written well after the job was queued, as when it is spooled.
pairs as (
    select job_id, history.id as history_id, abs(epoch(first_seen_at) - queued) as distance
    from logged
    join history using (pool, schedd, cluster_id, proc_id)
    where first_seen_at between queued_at - interval 2 minutes and history.time + interval 2 minutes
        -- Events read in the wrong zone are off by the same quarters of an hour at both ends.
        or (
            abs(epoch(submitted_at) - queued) between 890 and 26 * 3600
            and (abs(epoch(submitted_at) - queued) + 2) % 900 <= 4
            and abs(epoch(ending.time - history.time) - (epoch(submitted_at) - queued)) <= 10
        )
    qualify row_number()
        over (
            partition by job_id
            order by first_seen_at > history.time + interval 2 seconds, distance, history_id
        ) = 1
),

unique_pairs as (
    from pairs qualify row_number() over (partition by history_id order by distance, job_id) = 1
)

select
    logged.* replace (
        coalesce(logged.job_id, history.id) as job_id,
        coalesce(logged.pool, history.pool) as pool,
        coalesce(logged.schedd, history.schedd) as schedd,
        coalesce(logged.cluster_id, history.cluster_id) as cluster_id,
        coalesce(logged.proc_id, history.proc_id) as proc_id,
        coalesce(logged.source, history.source) as source,
        coalesce(logged.source_offset, history.source_offset) as source_offset
    ),
    history.id as history_id,
    coalesce(submitted_at, queued_at, first_seen_at) as began_at,
    greatest(last_seen_at, history.time) as last_known_at
from logged
left join unique_pairs using (job_id)
full join history on history.id = unique_pairs.history_id;
