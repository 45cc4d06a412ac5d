select key, value from checkpoints;
