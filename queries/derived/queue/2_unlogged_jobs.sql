-- One row per job that no log tells of, and state that a census showed it in.
create or replace temp table unlogged_states as
with unlogged as (
    from (
        select rowid as range_id, * replace (unnest(range(proc_id, last_proc_id + 1)) as proc_id)
        from queued_ranges
    )
    anti join logged_queued using (range_id, proc_id)
)

select
    pool, schedd, cluster_id, proc_id, state, to_timestamp(queued) as began_at,
    md5(concat_ws(' ', pool, schedd, cluster_id, proc_id, queued))::uuid as job_id,
    to_timestamp(entered) as started_at, max(last_seen) as last_seen,
    arg_max_null(gone_at, last_seen) as gone_at,
    unnest(arg_max(
        struct_pack(
            owner, submitter, reason, reason_code, hold_cause, universe, request_cpus,
            request_memory_mb, request_gpus, source, source_offset
        ),
        (last_seen, since)
    ))
from unlogged
group by pool, schedd, cluster_id, proc_id, queued, state, entered;

insert into derived_jobs by name
select
    * exclude (state, started_at, last_seen, gone_at, reason, reason_code, hold_cause),
    if(gone_at is null, state, null) as status, began_at as submitted_at,
    last_seen as last_known_at, uses_slot(universe) as uses_slot, true as is_from_census,
    coalesce(nullif(claimed_group(submitter), ''), '<none>') as acct_group,
    'census' as owner_evidence, 'census' as group_evidence, false as is_superseded
from unlogged_states
qualify row_number() over (partition by job_id order by last_seen desc, started_at desc) = 1;

-- A state that has ended did so at some time after its last census. Only what is sure counts.
insert into derived_waits by name
select
    * exclude (last_seen, gone_at, reason, reason_code, universe, source, source_offset),
    if(gone_at is null, null, greatest(started_at, last_seen)) as ended_at,
    last_seen as last_known_at, reason as detail, reason_code as hold_code, true as is_from_census,
    coalesce(nullif(claimed_group(submitter), ''), '<none>') as acct_group
from unlogged_states
where uses_slot(universe);
