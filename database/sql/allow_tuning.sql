-- The settings that stay open, for large loads and rebuilds. Users' queries cannot be a SET.
set allowed_configs = ['memory_limit', 'checkpoint_threshold'];
