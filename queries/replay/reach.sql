-- One row: how far a pool's logs reach.
select epoch(min(first_at)) as first_at, epoch(max(last_at)) as last_at
from derived_reaches where pool = $pool;
