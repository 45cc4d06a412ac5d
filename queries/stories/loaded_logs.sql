-- A log may have no line worth an event, and one that came through Kafka is not among the files.
select pool, origin from derived_daemon_lines
union
select pool, origin from files
union
select pool, origin from derived_reaches where family = 'census';
