-- A bill for the file's day is in doubt until the file is back.
insert into checkpoints
select 'given_up:' || $name, $family
where 'given_up:' || $name not in (select key from checkpoints);
