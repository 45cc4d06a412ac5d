set variable period = {
    before: $before, since: $since, until: $until, pool: $pool::varchar, user: $user::varchar,
    -- No run that reaches the period began before this. DuckDB can apply it as it scans.
    first_start: (
        select min(started_at) from derived_runs where ended_at >= $before or ended_at is null
    ),
    last_at: (select max(last_at) from derived_reaches where pool = coalesce($pool, pool))
};
