-- Only if 02_verdicts.sql has made its tables.
select 1 from derived_verdicts where is_in_chunk(first_cycle_at) limit 1;

insert into derived_marks by name from marks_of_hindsight('due_verdicts');
