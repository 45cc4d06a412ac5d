-- The administrator's logs of jobs, which must all have the same names.
select pool, schedd, path from files
where origin = 'event_log' or origin like 'history%' or origin = 'epoch_file'
order by path;
