-- A session can narrow `jobs` and `runs` to the job ids that are alive from some time on, or to one
-- cluster, by setting variables. It changes no row that remains, and saves working out the others.
create or replace macro is_in_scope(in_pool, in_schedd, cluster, proc) as
    cluster = coalesce(getvariable('only_cluster'), cluster)
    and (
        getvariable('alive_since') is null
        or hash(in_pool, in_schedd, cluster, proc) in (
            select hash(pool, schedd, cluster_id, proc_id)
            from (
                select pool, schedd, cluster_id, proc_id, time, code, origin
                from raw_jobs where code != 28
                union all
                select pool, schedd, cluster_id, proc_id, to_timestamp(queued), null, origin
                from raw_history
                union all
                select pool, schedd, cluster_id, proc_id, time, 5, origin from raw_history
            )
            where origin in ('event_log', 'history') or not admin_logs_only()
            group by pool, schedd, cluster_id, proc_id
            having max(time) >= getvariable('alive_since')
                or max(time) filter (code in (5, 9)) is null
                or max(time) filter (code in (0, 1, 14)) >= max(time) filter (code in (5, 9))
        )
    );
