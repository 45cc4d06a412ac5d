select coalesce(min(first_at), now()) as first_at, coalesce(max(last_at), now()) as last_at,
    count(*) as ids
from job_scope;
