-- One row per time that a slot was made, or that what its runs hold changed.
with sizes as materialized (
    select
        pool, whole_slot(daemon_at(startd_address), slot) as slot, time,
        [cores, memory_mb, coalesce(gpus, 0)] as size
    from derived_daemon_lines
    where kind = 'slot_made' and cores is not null and memory_mb is not null
),

uses as (
    select pool, whole_slot(address, run.slot) as whole, time, [
        coalesce(sum(sum(sign * cores)) over so_far, 0),
        coalesce(sum(sum(sign * memory_mb)) over so_far, 0),
        coalesce(sum(sum(sign * gpus)) over so_far, 0)
    ] as held
    from run_changes as run
    where pool in (select pool from sizes) and whole in (select slot from sizes)
    group by pool, whole, time
    window so_far as (partition by pool, whole order by time rows unbounded preceding)
)

select * replace (epoch(time) as time)
from (from sizes union all by name select * rename (whole as slot) from uses)
order by time, size;
