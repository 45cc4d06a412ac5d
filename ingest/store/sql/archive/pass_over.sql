-- A temporary view hides the stored one of that name, from this session's views and macros too.
create temp view stored_{family} as from raw_{family};
