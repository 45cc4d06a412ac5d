select min(first_at) as first_at from job_scope;
