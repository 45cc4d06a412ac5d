create or replace temp table requested_clusters as
select pool, cluster_id from derived_requests where is_in_chunk(time)
union
select pool, cluster_id from cycle_lines where kind in ('match', 'rejection');

delete from derived_requests as request using due_stretches as due
where is_in_chunk(time) and request.pool = due.pool and second_of(time) between since + 1 and until;

-- The requests that remain are marked if the groups of their time have changed.
insert into derived_marks by name
with affected as (
    select pool, time
    from derived_requests join regrouped using (pool) where time between since and until
)

from marks_of_cycles('affected');

insert into derived_requests by name
with requests as materialized (
    select line.*, known_from
    from cycle_lines as line
    join due_stretches using (pool)
    left join configurations
        on line.pool = configurations.pool and time >= known_from and time < known_until
    where kind in ('match', 'rejection') and second_of(time) > since
),

submitters as (
    select pool, submitter, known_from, submitter_group(submitter, configured) as acct_group
    from (select distinct pool, submitter, known_from from requests)
    left join configurations using (pool, known_from)
)

select
    requests.pool, alias_of(schedd_address) as schedd, time, kind, cluster_id, proc_id,
    requests.submitter, schedd_address, submitters.acct_group, negotiating_group, slot, victim,
    reason, cycle_id, id, source, source_offset
from requests
join submitters on requests.pool = submitters.pool and requests.submitter = submitters.submitter
    and requests.known_from is not distinct from submitters.known_from
left join (select id, negotiating_group from turn_lines where kind in ('match', 'rejection'))
    using (id)
order by place;
