-- The part `hours` ends by bringing the gaps up to date, whichever hours it was given.
insert into derived_marks by name
select distinct
    if(kind = 'gap', 'hours', 'retractions') as part, 0 as key, now() as first_at, now() as last_at,
    retracted_id as event_id
from (from changed_events union all by name (from raw_pipeline limit 0))
where kind in ('gap', 'retraction');
