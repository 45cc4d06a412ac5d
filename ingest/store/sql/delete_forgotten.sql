delete from raw_{family} where rowid in (select row_id from changed_events);
drop view changed_events;
