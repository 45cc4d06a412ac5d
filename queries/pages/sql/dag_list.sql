select *, count(*) over () as total
from listed_dags
where state = coalesce($only, state)
order by ended_at desc nulls first, started_at desc, dag, pool, schedd
limit $most offset $skip;
