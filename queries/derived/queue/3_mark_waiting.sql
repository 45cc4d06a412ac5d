select 1 from derived_totalled where first_hour <= last_hour limit 1;

insert into derived_marks by name
with versions as (
    select 1 as version, * from former_waits
    union all by name
    select -1 as version, * from derived_waits
    where is_from_census and cluster_id in (from due_clusters)
)

from marks_of_waits('versions');
