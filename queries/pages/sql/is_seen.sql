-- Whether the viewer sees what belongs to this owner or this group. What belongs to nobody known is
-- for administrators alone.
create temp macro is_seen(owner, acct_group) as case
    when getvariable('viewer').is_admin then true
    when owner = getvariable('viewer').login then true
    when getvariable('viewer').leads = [] then false
    else coalesce(
        list_bool_or([is_within(acct_group, led) for led in getvariable('viewer').leads]), false
    )
end;

-- One row per run of a DAG that the viewer sees or not. A run belongs to its owner, and to the
-- group of its DAGMan job.
create temp macro dag_runs_in_sight(since, until, wanted) as table
select run.*, is_seen(run.owner, job.acct_group) as is_seen
from dag_runs_between(since, until, wanted) as run
asof left join (
    from job_details where universe = 'scheduler' and last_known_at >= since
) as job
    on run.pool = job.pool and run.schedd = job.schedd and run.owner = job.owner
    and dagman_id = cluster_id and coalesce(run.ended_at, the_end()) >= job.began_at;
