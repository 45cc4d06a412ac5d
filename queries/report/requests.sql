-- One row per report and kind of job. A user's report has all of theirs, and another the ten whose
-- change would free the most.
with own as (from period_runs where share > 0)

select report, kind.*, count(*) filter (should_change) over (partition by report) as changes
from request_advice_among('own') as kind
join members on acct_group is not distinct from member
where should_change or $user::varchar is not null
qualify $user::varchar is not null or row_number() over (
    partition by report order by freed_core_hours desc, freed_gb_hours desc, owner, cores
) <= 10
order by
    round(freed_core_hours, 6) desc, round(freed_gb_hours, 6) desc, round(core_hours, 6) desc,
    owner,
    cores, request_memory_mb;
