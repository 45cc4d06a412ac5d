select 1 from script_runs where failed and time >= $since limit 1;

with of_failing_nodes as (
    from script_runs
    semi join (from script_runs where failed and time >= $since) using (pool, schedd, node)
),

attempts as (from post_attempts_among('of_failing_nodes', $since, the_end())),

nodes as (
    select
        pool, schedd, dag, node,
        count(*) filter (failed and time < $until) as failures,
        arg_max(attempts, time) filter (failed and time < $until) as last,
        arg_max(attempts, time) as latest,
        min(time) filter (failed) as first_at,
        flatten(list(evidence order by time) filter (failed and time < $until))[-30:] as evidence
    from attempts
    group by all
    having failures > 0
)

select
    pool, node as subject, node, dag, failures, evidence, owners, first_at,
    last.time as last_at, dag as shared_cause, not latest.failed as is_mended,
    last.file_owner, last.command, last.output, last.job_failed, last.job_result, last.debug_file,
    last.dag_was_read,
    last.signal,
    result_text(last.exit_code, last.signal) as result,
    case
        when last.is_unstartable then 'missing'
        when last.signal is not null then 'signal'
        when last.job_failed and last.exit_code = last.job_exit_code then 'passed_on'
        when last.job_failed then 'after_failed_job'
        when regexp_matches(last.command, '\$(DAG_STATUS|FAILED_COUNT)') then 'dag_status'
        else 'own'
    end as kind,
    case when not latest.failed then case last.retried
        when true then 'a retry' when false then 'a later run of the DAG' else 'a later attempt'
    end
        end as mended_by
from nodes
left join dag_owners_among('period_jobs', $since) using (pool, dag)
order by kind in ('passed_on', 'dag_status'), mended_by is not null, failures desc, dag, node;
