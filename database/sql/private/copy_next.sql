update checkpoints set value = 'copy' where key = 'making_private';
