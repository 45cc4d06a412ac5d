-- Blockers depend on all logs of their time, and on which schedd the negotiator's lines are about.
insert into derived_marks by name
with changed as (select hour_start(hour) as time from due_hours)

from marks_of_blockers('changed');

select 1 from derived_reaches where family = 'negotiator'
union all select 1 from derived_schedd_addresses limit 1;

create or replace temp table current_addresses as from schedd_addresses;

create or replace temp table readdressed as
select pool, schedd_address
from (from current_addresses union all from derived_schedd_addresses)
group by pool, schedd_address, job_schedd having count(*) = 1;

select 1 from readdressed limit 1;

insert into derived_marks by name
with changed as (
    select first_at as time from derived_log_spans as span
    semi join readdressed as address
        on span.pool = address.pool and list_contains(schedd_addresses, schedd_address)
)

from marks_of_blockers('changed');

delete from derived_schedd_addresses;
insert into derived_schedd_addresses from current_addresses;
