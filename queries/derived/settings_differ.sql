select 1 where (pool_full_share(), episode_gap_seconds()) not in (
    select (full_share, gap_seconds) from derived_settings
);
