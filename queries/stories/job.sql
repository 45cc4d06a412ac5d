with wanted as materialized (
    from job_details where cluster_id = cluster_in($name) and proc_id = proc_in($name)
),

asked as materialized (
    from request_lines where cluster_id = cluster_in($name) and proc_id = proc_in($name)
),

-- A central manager alone knows a job only by its requests.
subjects as (
    select pool, schedd, job_id, submitted_at, finished_at, submit_host from wanted
    union all by name
    select distinct pool, coalesce(job_schedd, schedd) as schedd from asked where not exists (from wanted)
),

lines as (
    select job_id, pool, schedd, job_line(e) as line, null as reason
    from job_steps as e where cluster_id = cluster_in($name) and proc_id = proc_in($name)
    union all
    select job_id, s.pool, s.schedd, request_line(e), reason
    from subjects as s
    join asked as e on e.pool = s.pool
        and not sockets_differ(schedd_address, submit_host)
        and coalesce(
            job_schedd = s.schedd, if(job_id is null, e.schedd = s.schedd, null),
            is_address_of(schedd_address, submit_host, s.schedd), true
        )
        and e.time between coalesce(submitted_at, the_beginning())
            and coalesce(finished_at, the_end())
    union all
    select job_id, pool, schedd, line(history_line, 'history: the job left the queue'), null
    from wanted where history_line is not null
    union all
    select job_id, s.pool, s.schedd, script_line(e), null
    from wanted as s
    join script_runs as e using (pool, schedd, cluster_id)
    where origin = 'dagman_out' and e.time >= coalesce(submitted_at, the_beginning())
),

told as (
    select pool, schedd, job_id, list(line) as evidence, count(reason) as rejections,
        arg_max(reason, line) as last_rejection from lines group by all
),

usage as (
    select job_id, count(*) as runs, sum(cores * wall_seconds) / 3600 as core_hours,
        sum(cores * wall_seconds) filter (wasted_on is not null) / 3600 as wasted
    from runs
    where cluster_id = cluster_in($name) and proc_id = proc_in($name)
    group by job_id
)

select s.pool, s.schedd, $name as subject, owner, acct_group, status, remove_reason, wait_seconds,
    result_text(exit_code, signal) as result,
    len(
        list_filter(
            evidence, lambda line: regexp_matches(line.text, '^POST .* (signal |status [^0])')
        )
    ) > 0
        as post_failed, runs, core_hours, wasted, rejections, last_rejection,
    evidence
from subjects as s
left join wanted using (job_id)
left join usage using (job_id)
left join told on (
    told.pool, told.schedd, told.job_id
) is not distinct from (s.pool, s.schedd, s.job_id)
order by s.submitted_at;
