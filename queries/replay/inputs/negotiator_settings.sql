-- What the negotiator logged of its configuration when it last read it.
select name, arg_max(text, time) as text
from stored_negotiator
where pool = $pool and kind = 'negotiator_setting' and time between $since - interval 90 days
    and $until
group by name
order by name;
