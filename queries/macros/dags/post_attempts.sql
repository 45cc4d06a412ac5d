-- One row per run of a POST script in the table `scripts`, with how the node's job had ended and
-- what else is known. That table has rows of script_runs.
create or replace macro post_attempts_among(scripts, since, until) as table
with attempts as materialized (
    from query_table(scripts)
    where time between since and until and script = 'post' and node is not null
),

dagman as materialized (
    from dagman_events where time between since - interval 1 day and until + interval 1 day
),

job_ends as (
    select pool, schedd, cluster_id, time, exit_code, signal, dagman_line(e) as line
    from dagman as e
    where kind = 'node_job_ended'
    union all
    select pool, schedd, cluster_id, time, exit_code, signal, job_line_on(e, null)
    from job_steps as e
    where time between since - interval 1 day and until and leaves_queue(code)
        and cluster_id in (select cluster_id from attempts)
),

-- The first proc to fail decides, and DAGMan then removes the others.
jobs as (
    select attempts.id,
        arg_min(
            job_ends,
            (
                job_ends.exit_code is not distinct from 0, job_ends.time,
                job_ends.exit_code is null, starts_with(line.text, '0'), line
            )
        ) as job
    from attempts
    join job_ends using (pool, schedd, cluster_id)
    where job_ends.time <= attempts.time
    group by attempts.id
),

notices as (
    select
        attempts.id,
        arg_max(dagman_line(e), e.time)
            filter (kind = 'script_unstartable' and abs(epoch(e.time - attempts.time)) <= 10)
            as unstartable,
        arg_max(text, e.time) filter (kind = 'script_command') as listed_command,
        bool_or(
            kind = 'node_submit_failed' and e.time <= attempts.time and attempts.cluster_id is null
        ) as never_submitted,
        arg_max(e, text is not null) filter (verdict_id = attempts.id) as detail
    from attempts
    join dagman as e using (pool, schedd, dag, node)
    where e.script = 'post' or kind = 'node_submit_failed'
    group by attempts.id
)

select
    attempts.*,
    case
        when job is not null then job.exit_code is distinct from 0
        when never_submitted then true
    end as job_failed,
    case
        when job is not null
            then coalesce('ended with ' || result_text(job.exit_code, job.signal), 'was removed')
        when never_submitted then 'could not be submitted'
    end as job_result,
    job.exit_code as job_exit_code,
    unstartable is not null as is_unstartable,
    coalesce(detail.command, listed_command) as command,
    detail is not null as dag_was_read,
    detail.debug_file,
    detail.text as output,
    list_filter(
        [
            job.line,
            unstartable,
            script_line(attempts),
            if(
                detail.text != '',
                {
                    time: attempts.time, source: detail.debug_file, source_offset: null,
                    text: detail.text
                }, null
            )
        ],
        lambda line: line is not null
    ) as evidence
from attempts
left join jobs using (id)
left join notices using (id);
