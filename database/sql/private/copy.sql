-- Neither a path nor a database name can be a parameter here; both come quoted. The checkpoint
-- leaves no log of changes that could be applied to the copy.
checkpoint;
attach {path} as cleaned_copy (read_write);
copy from database {original} to cleaned_copy;
delete from cleaned_copy.checkpoints where key = 'making_private';
detach cleaned_copy;
