-- A backup stands alone, so archived rows go back into its tables.
insert into {copy}.raw_{family} by name
from {original}.stored_{family} anti join {original}.raw_{family} using (id, origin)
where time <= (select max(last_at) from archive_files);

create or replace view {copy}.stored_{family} as from raw_{family};
delete from {copy}.archive_files where family = '{family}';
