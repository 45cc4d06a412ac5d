insert into derived_marks by name
with outages as (
    select 1 as version, * from former_outages
    union all
    select -1, * from derived_blockers where witness = 'outage'
),

changed as (
    select pool, hour_start(unnest([getvariable('hours').first, getvariable('hours').last])) as time
    from derived_totalled
    union all
    select pool, since from outages group by pool, subject, since, until having sum(version) != 0
)

from marks_of_waiting('changed');
