-- A checkpoint after each chunk of a large refresh would write the same partial row groups again
-- and again, and leave their old blocks unused in the file.
set checkpoint_threshold = '192MiB';
