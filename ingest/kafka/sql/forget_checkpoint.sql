delete from checkpoints where key = ?;
