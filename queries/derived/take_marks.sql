delete from derived_marks where rowid in (select mark from due);
