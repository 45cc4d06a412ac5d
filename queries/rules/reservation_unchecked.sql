select distinct null as pool, attribute as subject, attribute, null as evidence
from reservations
where name not in ('owner', 'acct_group')
    and name not in (
        select name from job_attributes_between($since - interval 30 days, the_end())
        where name is not null
    )
order by attribute;
