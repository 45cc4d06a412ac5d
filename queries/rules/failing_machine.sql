with attempts as (
    select
        pool, machine, owner, is_failure(wasted_on) as is_failure, null as error,
        false as is_exception, stopped_by = 'start_failure' and outcome != 'held' as is_bounce,
        cluster_id, proc_id, 'ran here: ' || wasted_on as what,
        ended_at as time, end_source as source, end_source_offset as source_offset
    from period_runs where ended_at >= $since and ended_at < $until and machine is not null
    union all
    select
        pool, machine, owner, true, reason, code = ulog_shadow_exception(), code != ulog_held(),
        cluster_id, proc_id, 'did not start: ' || reason, time, source, source_offset
    from failed_starts_between('period_runs', $since, $until)
),

by_owner as materialized (
    select
        pool, machine, owner,
        count(*) as tries,
        count(*) filter (is_failure) as failures,
        count(error) as failed_starts,
        count(*) filter (is_exception) as exceptions,
        count(*) filter (is_bounce) as bounces,
        max((time, left(error, 300))) filter (error is not null) as last_error,
        list(
            line(e, format('{}.{} {}', cluster_id, proc_id, what))
            order by time desc, cluster_id desc, proc_id desc
        ) filter (is_failure)[:2] as evidence
    from attempts as e
    group by all
),

-- Machines that fail more than the average one are no yardstick, or they would hide each other.
machines as (
    select
        pool, machine, sum(failures) / sum(tries) as rate,
        sum(failures) < 5 or rate < avg(rate) over (partition by pool) as is_sound
    from by_owner
    group by pool, machine
),

tallied as (
    select *, if(is_sound, tries, 0) as sound_tries, if(is_sound, failures, 0) as sound_failures
    from by_owner join machines using (pool, machine)
),

-- A user whose jobs fail everywhere says nothing about a machine.
compared as (
    select
        *,
        tries * coalesce(
            usual_failure_rate(
                sum(sound_failures) over users - sound_failures,
                sum(sound_tries) over users - sound_tries,
                sum(failures) over users - failures, sum(tries) over users - tries
            ),
            usual_failure_rate(
                sum(sound_failures) over pools - sum(sound_failures) over here,
                sum(sound_tries) over pools - sum(sound_tries) over here,
                sum(failures) over pools - sum(failures) over here,
                sum(tries) over pools - sum(tries) over here
            )
        ) as expected,
        if(bounces = sum(bounces) over users, bounces, 0) as bounces_only_here
    from tallied
    window users as (partition by pool, owner), pools as (partition by pool),
        here as (partition by pool, machine)
)

select
    pool, machine as subject, machine,
    sum(tries)::bigint as all_tries, sum(failures)::bigint as all_failures, sum(expected) as usual,
    sum(failed_starts)::bigint as all_failed_starts, max(last_error)[2] as error,
    count(owner) filter (failures > 0) as users,
    flatten(list(evidence order by failures desc, owner) filter (failures > 0))[:6] as evidence
from compared
group by pool, machine
-- With no other machine to compare, only an exception before the start points to this one.
having coalesce(all_failures >= 3 * usual + 5, sum(exceptions) >= 5)
    -- HTCondor holds a job that it blames for a failed start, and tries the others again.
    or (sum(bounces_only_here) = all_tries and all_tries >= 5 and usual < all_tries)
order by all_failures - coalesce(usual, 0) desc, machine;
