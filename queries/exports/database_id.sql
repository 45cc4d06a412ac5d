select value from checkpoints where key = 'database_id';
