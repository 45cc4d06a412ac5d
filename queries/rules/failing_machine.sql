-- Only if there are five failures, the fewest with which `suspects` below blames a machine.
select 1 from derived_runs where outcome != 'completed' or wasted_on is not null
union all select 1 from derived_job_steps where blamed_machine(reason) is not null
limit 1 offset 4;

-- A large pool has millions of pairs of a machine and an owner. So they are counted under hashes,
-- and only the machines that stand out get their names and evidence.
with failed_starts as materialized (from failed_starts_between('period_runs', $since, $until)),

attempts as not materialized (
    select
        pool, machine, owner, is_failure(wasted_on) as is_failure, null as error,
        false as is_exception, stopped_by = 'start_failure' and outcome != 'held' as is_bounce,
        cores * wasted_seconds / 3600 as wasted, cluster_id, proc_id,
        'ran here: ' || wasted_on as what,
        ended_at as time, end_source as source, end_source_offset as source_offset
    from period_runs where ended_at >= $since and ended_at < $until and machine is not null
    union all
    select
        pool, machine, owner, true, reason, code = ulog_shadow_exception(), code != ulog_held(),
        0, cluster_id, proc_id, 'did not start: ' || reason, time, source, source_offset
    from failed_starts
),

pairs as materialized (
    select
        hash(pool, machine) as machine_key, hash(pool, owner) as owner_key, hash(pool) as pool_key,
        count(*) as tries,
        count(if(is_failure, 1, null)) as failures,
        count(if(is_exception, 1, null)) as exceptions,
        count(if(is_bounce, 1, null)) as bounces
    from attempts
    group by all
),

-- Machines that fail more than the average one are no yardstick, or they would hide each other.
machines as materialized (
    select
        *,
        machine_failures < 5 or rate < avg(rate) over (partition by pool_key) as is_sound
    from (
        select
            pool_key, machine_key, sum(tries)::bigint as machine_tries,
            sum(failures)::bigint as machine_failures, machine_failures / machine_tries as rate
        from pairs
        group by all
    )
),

yardsticks as materialized (
    select
        machine_key, is_sound::int as sound,
        usual_failure_rate(
            sum(machine_failures * sound) over others, sum(machine_tries * sound) over others,
            sum(machine_failures) over others, sum(machine_tries) over others
        ) as rate_elsewhere
    from machines
    window others as (
        partition by pool_key order by machine_key
        rows between unbounded preceding and unbounded following exclude current row
    )
),

users as (
    select
        owner_key, sum(tries)::bigint as own_tries, sum(failures)::bigint as own_failures,
        sum(bounces)::bigint as own_bounces, sum(tries * sound)::bigint as sound_tries,
        sum(failures * sound)::bigint as sound_failures
    from pairs join yardsticks using (machine_key)
    group by owner_key
),

-- A user whose jobs fail everywhere says nothing about a machine.
suspects as (
    select
        machine_key, sum(tries)::bigint as all_tries, sum(failures)::bigint as all_failures,
        sum(tries * coalesce(
            usual_failure_rate(
                sound_failures - failures * sound, sound_tries - tries * sound,
                own_failures - failures, own_tries - tries
            ),
            rate_elsewhere
        )) as usual
    from pairs
    join yardsticks using (machine_key)
    join users using (owner_key)
    group by machine_key
    -- With no other machine to compare, only an exception before the start points to this one.
    having coalesce(all_failures >= 3 * usual + 5, sum(exceptions) >= 5)
        -- If one user fails here who has run nowhere else, and others do well, the jobs may be bad.
        and not (
            count(*) filter (failures > 0) = 1 and count(*) > 1
            and bool_or(failures > 0 and own_tries = tries)
        )
        -- HTCondor holds a job that it blames for a failed start, and tries the others again.
        or (
            sum(if(bounces = own_bounces, bounces, 0)) = all_tries and all_tries >= 5
            and usual < all_tries
        )
),

by_owner as (
    select
        pool, machine, owner, all_tries, all_failures, usual,
        count(*) filter (is_failure) as failures,
        count(error) as failed_starts, sum(wasted) filter (is_failure) as wasted,
        min(time) filter (is_failure) as first_at, max(time) filter (is_failure) as last_at,
        max(time) as last_try_at,
        max((time, left(error, 300))) filter (error is not null) as last_error,
        list(
            line(e, format('{}.{} {}', cluster_id, proc_id, what))
            order by time desc, cluster_id desc, proc_id desc
        ) filter (is_failure)[:2] as evidence
    from attempts as e
    join suspects on hash(pool, machine) = machine_key
    group by all
)

select
    pool, machine as subject, machine, all_tries, all_failures, usual,
    sum(failed_starts)::bigint as all_failed_starts, max(last_error)[2] as error,
    list(owner) filter (failures > 0 and owner is not null) as owners,
    count(owner) filter (failures > 0) as users, sum(wasted) as cost, min(first_at) as first_at,
    max(last_at) as last_at, max(last_at) = max(last_try_at) as is_ongoing,
    (
        select mode(detail order by detail) from stop_notices as notice
        where (notice.pool, notice.machine) = (by_owner.pool, by_owner.machine)
            and origin = 'starter_log' and stopped_by in ('start_failure', 'system_error')
            and time between $since and $until
    ) as starter_words,
    flatten(list(evidence order by failures desc, owner) filter (failures > 0))[:6] as evidence
from by_owner
group by pool, machine, all_tries, all_failures, usual
order by all_failures - coalesce(usual, 0) desc, machine;
