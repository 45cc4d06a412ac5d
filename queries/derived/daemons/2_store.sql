insert into derived_daemon_lines by name
select due_lines.*, stopped_by
from due_lines left join folded_stops on due_lines.rowid = line
order by time;
