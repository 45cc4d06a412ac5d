-- What ran on a slot bears on any run there that has no end.
insert into derived_marks by name
select distinct 'slots' as part, hash(slot) as key, now() as first_at, slot
from derived_runs
where ended_at is null and slot in (select slot from former_runs union select slot
    from folded_runs);
