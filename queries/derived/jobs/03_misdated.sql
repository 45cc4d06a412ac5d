-- One row per copy of a job event that another copy dates to a different year or hour, where one
-- of the two is a guess. Their ids differ, so the event would count twice. The copy that gives way
-- is the one from the less trusted log, or else the guess.
create or replace temp table misdated as
with pairs as (
    select
        job_key, code,
        if(
            origin_rank(other.origin) > origin_rank(doubtful.origin),
            {id: other.id, origin: other.origin, time: other.time, dag_node: other.dag_node},
            {
                id: doubtful.id, origin: doubtful.origin, time: doubtful.time,
                dag_node: doubtful.dag_node
            }
        ) as loser
    from (from job_copies where guessed is not null) as doubtful
    join job_copies as other using (job_key, code)
    where epoch_ms(doubtful.time) % 1800000 = epoch_ms(other.time) % 1800000
        and doubtful.file_id != other.file_id
        and (other.guessed is null or other.origin != doubtful.origin)
        and case doubtful.guessed
            when 'hour' then abs(epoch(doubtful.time) - epoch(other.time)) in (1800, 3600)
            else abs(epoch(doubtful.time) - epoch(other.time)) > 360 * 86400
                and abs(dayofyear(doubtful.time) - dayofyear(other.time)) in (0, 1, 2, 364, 365)
        end
)

select distinct job_key, pool, schedd, cluster_id, proc_id, code, unnest(loser)
from pairs join due_jobs using (job_key);

-- The end of a POST script is a job event, so script runs depend on which of its copies count.
insert into derived_marks by name
with of_scripts as (
    select *, dag_node as node
    from (
        from misdated
        union all by name
        from derived_misdated semi join due_jobs using (pool, schedd, cluster_id, proc_id)
    )
    where code = ulog_post_script_terminated()
)

from marks_of_scripts('of_scripts');

delete from derived_misdated as old using due_jobs as due where is_same_job_id(old, due);
insert into derived_misdated by name select * exclude (job_key) from misdated where job_key > 0;
