select distinct machine_at(slot, execute_host) as name
from (
    select slot, execute_host from trusted_jobs where code in (1, 14)
    union
    select slot, null from stored_history
    union
    select slot, null from stored_negotiator where kind = 'match'
)
where name is not null;
