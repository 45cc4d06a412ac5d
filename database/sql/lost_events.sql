-- A log that was read again under other names has other ids, so logs are compared by their length.
select 'events of ' || source
from (
    select file_id, min(source) as source, max(source_offset) as reach from old.{table} group by 1
)
left join (select file_id, max(source_offset) as new_reach from new.{table} group by 1)
    using (file_id)
where coalesce(new_reach < reach, true)
limit 1;
