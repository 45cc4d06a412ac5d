with latest as (
    select $pool as pool, the_beginning() as known_from,
        group_list($groups::varchar[]) as configured
)

select left(submitter, $label_length) as submitter, coalesce(min(meant_group), '') as meant_group
from misfiled_under('latest', to_timestamp($since), to_timestamp($until))
group by 1
order by 1;
