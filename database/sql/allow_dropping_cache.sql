-- The one setting that stays open, for `drop_cache`. Users' queries cannot be a SET.
set allowed_configs = ['memory_limit'];
