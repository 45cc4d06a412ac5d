create or replace temp table former_outages as from derived_blockers where witness = 'outage';

delete from derived_blockers
where hour between getvariable('hours').first and getvariable('hours').last or witness = 'outage';

select 1 from witnessed limit 1;

insert into derived_blockers by name
select * replace (
    subjects_of(e)[width_of(about)] as subject,
    greatest(since, hour_start(hour)) as since, least(until, hour_start(hour + 1)) as until
)
from (
    select * replace (unnest(about) as about)
    from (select * replace (unnest(hours_of(since, until)) as hour) from witnessed)
) as e
where until > greatest(since, hour_start(hour))
    and (hour between getvariable('hours').first and getvariable('hours').last
        or witness = 'outage')
-- Where blockers are level, the one with the highest rowid counts.
order by hour, e.since, witness = 'failed_start', hash(witness, cause, detail, machine);
