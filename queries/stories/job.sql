with wanted as materialized (from job_details where cluster_id = $cluster and proc_id = $proc),

asked as materialized (from request_lines where cluster_id = $cluster and proc_id = $proc),

own_runs as materialized (from runs where cluster_id = $cluster and proc_id = $proc),

-- A central manager alone knows a job only by its requests.
subjects as materialized (
    select
        pool, schedd, job_id, submit_host, coalesce(submitted_at, the_beginning()) as since,
        coalesce(finished_at, the_end()) as until
    from wanted
    union all
    select distinct pool, coalesce(job_schedd, schedd), null, null, the_beginning(), the_end()
    from asked anti join wanted using (pool)
),

lines as materialized (
    select job_id, pool, schedd, job_line(e) as line, 'event' as kind, null as word
    from job_steps as e where cluster_id = $cluster and proc_id = $proc
    union all
    select job_id, s.pool, s.schedd, request_line(e), kind, coalesce(reason, machine_of(slot))
    from subjects as s
    join asked as e on e.pool = s.pool and time between since and until
        and not sockets_differ(schedd_address, submit_host)
        and coalesce(
            job_schedd = s.schedd, if(job_id is null, e.schedd = s.schedd, null),
            is_address_of(schedd_address, submit_host, s.schedd), true
        )
    union all
    select job_id, pool, schedd, line(e, 'Claim of ' || machine || ' failed: ' || detail), cause,
        machine
    from subjects
    join (from claim_failures where cluster_id = $cluster and proc_id = $proc) as e
        using (pool, schedd)
    where time between since and until
    union all
    select job_id, pool, schedd, line(history_line, 'history: the job left the queue'), 'event',
        null
    from wanted where history_line is not null
    union all
    select job_id, pool, schedd,
        line({time: last_known_at, source: source, source_offset: source_offset}, 'in the census'),
        'event', null
    from wanted where is_from_census
    union all
    select job_id, pool, schedd, script_line(e), if(failed and script = 'post', 'post', 'event'),
        null
    from subjects
    join (from script_runs where cluster_id = $cluster) as e using (pool, schedd)
    where origin = 'dagman_out' and time between since and seconds_after(until, 86400)
),

told as (
    select
        pool, schedd, job_id,
        list(line) as evidence,
        count(*) filter (kind = 'rejection') as rejections,
        arg_max(word, line) filter (kind = 'rejection') as last_rejection,
        histogram(word) filter (kind = 'match') as matches,
        histogram(word) filter (kind in ('claim_refused', 'machine_unreachable')) as failed_claims,
        bool_or(kind = 'post') as post_failed
    from lines
    group by all
),

usage as (
    select
        job_id, count(*) // greatest(1, count(distinct node)) as runs,
        sum(cores * overlap(started_at, counted_until, $first, $last)) / 3600 as core_hours,
        sum(cores * wasted_hours_within(wasted_seconds, counted_until, $first, $last)) as wasted,
        count(*) filter (wasted_on = 'retried') // greatest(1, count(distinct node)) as retries,
        list(distinct result_text(exit_code, signal)) filter (wasted_on = 'retried')
            as retried_after,
        sum(overlap(started_at, counted_until, $since, $until)) / greatest(1, count(distinct node))
            as running_seconds,
        arg_max(machine, counted_until) as machine,
        count(*) filter (stopped_by != 'exit') // greatest(1, count(distinct node)) as stops,
        count(distinct node) as nodes, sum(checkpoints)::bigint as checkpoints,
        arg_max({cores: cores, memory_mb: request_memory_mb, gpus: gpus}, counted_until) as size,
        arg_max(
            {
                cause: stopped_by, detail: stop_detail, machine: machine, slot: slot,
                since: started_at, until: counted_until, asked_mb: request_memory_mb,
                -- The last update of size can be from well before the kill.
                used_mb: greatest(used_memory_mb, try_cast(
                    regexp_extract(stop_detail, 'usage: (\d{1,9}) ', 1) as double
                ))
            },
            counted_until
        ) filter (stopped_by != 'exit') as last_stop,
        arg_max({machine: machine, time: ended_at}, ended_at) filter (is_failure(wasted_on))
            as failure,
        arg_max(wall_seconds, ended_at) filter (is_failure(wasted_on)) as failed_after
    from own_runs
    group by job_id
),

last_holds as (
    select job_id, true as ended_on_hold, max(detail) as hold_reason
    from wanted
    join (from derived_waits where cluster_id = $cluster and proc_id = $proc) as hold using (job_id)
    where state = 'held' and ended_at >= finished_at and is_believed(hold.by_admin_logs)
    group by job_id
),

failed_starts as (
    select job_id, arg_max({machine: blamed_machine(reason), time: time}, time) as failed_start
    from job_steps
    where cluster_id = $cluster and proc_id = $proc and blamed_machine(reason) is not null
    group by job_id
),

preemptors as (
    select job_id, arg_max(without_domain(submitter), time) as preemptor
    from usage
    join (from derived_requests where victim is not null and time between $since and $until)
        as match
        on match.slot = last_stop.slot and time between last_stop.since and last_stop.until
    group by job_id
),

managed as (
    select job_id, min(dag) as dag
    from wanted
    join (
        from dagman_events
        where dagman_id = $cluster
            and time >= (select min(began_at) from wanted)
    ) as e using (pool, schedd)
    where time between began_at and coalesce(finished_at, the_end())
    group by job_id
)

select
    s.pool, s.schedd, s.job_id, $name as subject, owner, acct_group, status, remove_reason,
    is_from_census, wait_seconds, uses_slot, started_at is not null as has_started,
    result_text(exit_code, signal) as result, usage.* exclude (job_id),
    has_failed(status, exit_code, signal) as is_failed, ended_on_hold, hold_reason, dag,
    told.* exclude (pool, schedd, job_id), preemptor,
    coalesce(request_cpus, queued_request.cpus, size.cores) as cores,
    coalesce(request_memory_mb, queued_request.memory_mb, size.memory_mb) as memory_mb,
    coalesce(request_gpus, queued_request.gpus, size.gpus) as gpus,
    enough_memory(greatest(last_stop.used_mb, last_stop.asked_mb * 1.25)) as enough_mb,
    if(coalesce(failure, failed_start).machine is null, null, {
        machine: coalesce(failure, failed_start).machine,
        since: coalesce(failure, failed_start).time - interval 12 hours,
        until: coalesce(failure, failed_start).time + interval 12 hours
    }) as suspect
from subjects as s
left join wanted using (job_id)
left join usage using (job_id)
left join last_holds using (job_id)
left join managed using (job_id)
left join failed_starts using (job_id)
left join preemptors using (job_id)
left join told on (told.pool, told.schedd, told.job_id) is not distinct
    from (s.pool, s.schedd, s.job_id)
order by s.since;
