delete from derived_log_spans where (pool, hour) in (select (pool, hour) from due_hours);

insert into derived_log_spans by name
with events as (
    select
        'jobs' as family, pool, schedd, origin, time, dag, source, source_offset,
        submit_host as schedd_address, if(origin = 'event_log', global_job_id, null) as global_id,
        code in (ulog_image_size(), ulog_ad_information()) as is_update,
        if(origin = 'event_log', file_id, null) as file_id,
        accounting_group is not null or acct_group is not null as names_group
    from chunk_of('jobs')
    union all by name
    select 'negotiator' as family, pool, origin, time, file_id, source, source_offset,
        schedd_address
    from chunk_of('negotiator')
    union all by name
    select 'dagman' as family, pool, schedd, origin, time, dag, source, source_offset
    from chunk_of('dagman')
    union all by name
    select 'history' as family, pool, schedd, origin, time, queued, source, source_offset,
        global_job_id as global_id
    from chunk_of('history')
    union all by name
    select 'census' as family, pool, origin, time, source, source_offset from chunk_of('census')
)

select
    family, pool, schedd, origin, file_id, dag, hour_of(time) as hour,
    min(time) as first_at,
    max(time) as last_at,
    count(*) as events,
    list_sort(list(distinct schedd_address) filter (schedd_address is not null))
        as schedd_addresses,
    schedd_in(min(global_id)) as own_name,
    max(source_offset) as last_offset,
    bool_and(is_update is true) as has_only_updates,
    min(source) as file_name,
    to_timestamp(min(plausible_epoch(queued))) as first_queued_at,
    bool_or(names_group) as names_groups
from events
group by all
having (pool, hour) in (select (pool, hour) from due_hours)
order by hour;

delete from derived_submitters
where is_in_chunk(first_at) and (pool, hour_of(first_at)) in (select (pool, hour) from due_hours);

insert into derived_submitters by name
with names as (
    select pool, time, submitter
    from chunk_of('negotiator') anti join retracted using (id)
    where kind in ('submitter_turn', 'match', 'rejection')
    union all by name
    select pool, time, owner, accounting_group
    from chunk_of('jobs') where code = ulog_ad_information()
    union all by name
    select pool, time, owner, accounting_group from chunk_of('history')
)

select pool, submitter, owner, accounting_group, min(time) as first_at, max(time) as last_at
from names
group by pool, submitter, owner, accounting_group, hour_of(time)
having (pool, hour_of(first_at)) in (select (pool, hour) from due_hours)
order by first_at;
