select left(submitter, $label_length) as submitter, coalesce(min(meant_group), '') as meant_group
from misfiled_between(to_timestamp($since), to_timestamp($until))
where pool = $pool
group by 1
order by 1;
