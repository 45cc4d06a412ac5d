select 1 from outage_signs limit 1;

-- An outage often shows only once it is over, so all are found again. They are few.
insert into witnessed by name
select
    pool, if(daemon = 'schedd', schedd, null) as schedd,
    [if(daemon = 'schedd', 'schedd', 'pool')] as about, started_at as since,
    coalesce(ended_at, hour_start(hour_of(greatest(started_at, known_until)) + 1)) as until,
    daemon || '_down' as cause, 'outage' as witness, host as blocked_by,
    'the ' || daemon || ' was not running' as detail, true as proven, source, source_offset
from outages_since(the_beginning())
left join (select pool, max(last_at) as known_until from derived_reaches group by pool) using (pool)
where daemon in ('negotiator', 'schedd');
