select 1 from derived_totalled where first_hour <= last_hour limit 1;

-- The totals of waiting rest on the blockers of these hours, and on the outages of any time.
insert into derived_marks by name
with outages as (
    select 1 as version, * from former_outages
    union all
    select -1, * from derived_blockers where witness = 'outage'
),

changed as (
    select
        pool, hour_start(getvariable('hours').first) as since,
        hour_start(getvariable('hours').last) as until
    from derived_totalled
    union all
    select pool, since, until
    from outages group by pool, subject, since, until having sum(version) != 0
)

from marks_of_waiting('changed');
