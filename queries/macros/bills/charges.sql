-- Whether a run was stopped through no fault of its user. Before HTCondor 24.3 an eviction seldom
-- says why, and then the user has the benefit of the doubt.
create or replace macro is_blameless(outcome, stopped_by) as
    outcome in ('evicted', 'lost', 'shadow_exception') and stopped_by in (
        'priority_preemption', 'rank_preemption', 'machine_policy', 'machine_lost', 'schedd_lost',
        'start_failure', 'system_error', 'unknown'
    );

-- One row per run, stretch of a tariff, and resource that the run held. A tariff is a JSON list of
-- stretches of time, each with the prices that hold throughout it, by precedence.
create or replace macro charges(tariff) as table
with stretches as materialized (
    select
        stretch.period, to_timestamp(stretch.since) as since, to_timestamp(stretch.until) as until,
        stretch.charge_lost_work, stretch.charge_flocked_work, stretch.prices
    from (
        select unnest(from_json(tariff, '[{
            "period": "double", "since": "double", "until": "double", "charge_lost_work": "boolean",
            "charge_flocked_work": "boolean",
            "prices": [{
                "resource": "varchar", "for_group": "varchar", "machines": "varchar",
                "price": "varchar"
            }]
        }]')) as stretch
    )
),

-- Decimals add up to the same in any order, so usage that has not changed needs no adjustment.
pieces as materialized (
    select
        period, since, pool, schedd, cluster_id, proc_id, node, owner, acct_group, machine, cores,
        gpus, coalesce(memory_mb, request_memory_mb) as held_mb, started_at, ended_at, stopped_by,
        estimated, confirmed, users_word_only, source, source_offset,
        overlap(started_at, counted_until, since, until)::decimal(20, 3) as seconds,
        -- A run whose machine is still silent has no figure for its waste yet.
        if(
            not charge_lost_work and is_blameless(outcome, stopped_by),
            3600 * wasted_hours_within(
                least(wasted_seconds, wall_seconds), counted_until, since, until
            ),
            0
        )::decimal(20, 3) as free_seconds
    from runs
    join stretches on counted_until > since and started_at < until
    where flocked_to is null or charge_flocked_work
),

chosen as (
    select
        since, acct_group, machine, offer.resource, arg_min(offer.price, precedence) as price
    from (select distinct since, acct_group, machine from pieces)
    join (
        select since, unnest(prices) as offer, generate_subscripts(prices, 1) as precedence
        from stretches
    ) using (since)
    where is_within(acct_group, offer.for_group)
        and coalesce(lower(machine), '') glob lower(coalesce(offer.machines, '*'))
    group by all
),

held as (
    select
        *,
        unnest(['core_hour', 'gpu_hour', 'memory_gb_hour']) as resource,
        unnest([cores, gpus, held_mb])::decimal(18, 3) as size
    from pieces
    where seconds > 0
)

select held.*, price, size * (seconds - free_seconds) as measure
from held
left join chosen
    on held.since = chosen.since and held.resource = chosen.resource
    and held.acct_group is not distinct from chosen.acct_group
    and held.machine is not distinct from chosen.machine
-- Memory that has no price is part of the price of a core.
where if(held.resource = 'memory_gb_hour', price is not null, size > 0);
