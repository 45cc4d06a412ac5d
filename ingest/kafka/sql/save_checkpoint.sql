insert or replace into checkpoints values (?, ?);
