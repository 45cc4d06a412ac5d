create or replace temp macro dated(folded) as table
select * replace (to_timestamp(since) as since, to_timestamp(last_seen) as last_seen)
from query_table(folded) order by since;

create or replace temp macro stored_name(its_pool, name) as coalesce(
    (select schedd from derived_schedd_names where pool = its_pool and own_name = name), name
);

-- A cluster's jobs change with the rows that name it, and with the census that first lacks it.
insert into derived_marks by name
with changed as (
    select cluster_id from derived_queued where is_in_chunk(last_seen)
    union all
    select cluster_id from folded_queued
    union all
    select cluster_id from derived_queued
    semi join (
        select pool, schedd, max(time) as last_seen from derived_censuses
        where part = 'queue' and failure is null and time < getvariable('due_since') group by all
    ) using (pool, schedd, last_seen)
),

hours as (
    select hour_start(unnest(hours_of(getvariable('due_since'), getvariable('chunk').until)))
        as time
)

from marks_of_queued('changed') union all by name from marks_of_blockers('hours');

delete from derived_censuses where is_due_census(time);
insert into derived_censuses by name
select * exclude (since, last_seen) replace (stored_name(e.pool, e.schedd) as schedd), since as time
from dated('folded_censuses') as e
union all by name
select
    pool, time, part, stored_name(e.pool, e.schedd) as schedd,
    coalesce(min(reason), 'some of its records, or the census before it, are missing') as failure,
    min(source) as source, min(source_offset) as source_offset
from chunk_of('census') as e
where is_due_census(time) and (kind = 'census_failed' or (
    kind = 'census_taken' and hash(pool, second_of(time), part, schedd)
        not in (select hash(pool, since, part, schedd) from folded_censuses)
))
group by e.pool, time, part, e.schedd;

delete from derived_machines where is_due_census(since);
insert into derived_machines from dated('folded_machines');

delete from derived_priorities where is_due_census(since);
insert into derived_priorities from dated('folded_priorities');

delete from derived_capacity where is_due_census(since);
insert into derived_capacity from dated('folded_capacity');

delete from derived_queued where is_due_census(since);
insert into derived_queued
select * replace (stored_name(e.pool, e.schedd) as schedd) from dated('folded_queued') as e;

delete from derived_census_causes where is_due_census(since);
insert into derived_census_causes
select * replace (stored_name(e.pool, e.schedd) as schedd) from dated('folded_causes') as e;
