-- Neither a path nor a database name can be a parameter here; both come quoted.
attach {path} as {copy} (read_write);
begin;
copy from database {original} to {copy};
