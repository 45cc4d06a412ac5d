create or replace macro ulog_{name}() as {code};
