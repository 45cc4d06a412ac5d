select value from checkpoints where key = $key;
