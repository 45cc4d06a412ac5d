delete from checkpoints where key = 'making_private';
