-- No run that reaches the period began before this.
select min(started_at) as first_start from derived_runs where coalesce(ended_at >= $since, true);
