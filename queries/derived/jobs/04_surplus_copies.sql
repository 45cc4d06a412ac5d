-- One row per copy of a job event that another copy tells better, under another id. The event
-- would otherwise count twice.
create or replace temp table surplus_copies as
with suspects as (
    from job_copies
    where guessed is not null or torn or zone_error is not null or job_key in (
        select job_key from job_copies group by job_key, file_id, source_offset having count(*) > 1
    )
),

pairs as (
    select
        own.row_id, other.row_id as other_row_id,
        abs(epoch(own.time) - epoch(other.time)) as apart,
        origin_rank(other.origin) > origin_rank(own.origin) as other_is_less_trusted,
        own.file_id != other.file_id and (other.guessed is null or other.origin != own.origin)
            and case own.guessed
                when 'hour' then apart in (0, 1800, 3600)
                when 'year' then apart > 360 * 86400
                    and abs(dayofyear(own.time) - dayofyear(other.time)) in (0, 1, 2, 364, 365)
            end as is_misdated,
        case
            -- Of a guessed year or hour and another, the less trusted gives way, or else the guess.
            when is_misdated then if(other_is_less_trusted, other.row_id, own.row_id)
            when apart < 1 and own.torn and other.torn is not true then own.row_id
            when apart < 1 and own.zone_error is not null and other.zone_error is null
                then own.row_id
            -- One record was read twice, in two zones.
            when own.file_id = other.file_id and own.source_offset = other.source_offset
                and apart <= 26 * 3600
                and (origin_rank(own.origin), own.time) > (origin_rank(other.origin), other.time)
                then own.row_id
        end as surplus_row_id,
        if(own.file_id = other.file_id, epoch(own.time) - epoch(other.time), null) as reread_error
    from suspects as own
    join job_copies as other using (job_key, code, subproc_id)
    where second_of(own.time) % 900 = second_of(other.time) % 900 and own.id != other.id
        and own.transfer_type is not distinct from other.transfer_type
)

select
    row_id, job_key, pool, schedd, cluster_id, proc_id, code, id, origin, stamped_at as time,
    dag_node, file_id, source, source_offset, other_source,
    coalesce(zone_error, nullif(reread_error, 0)) as zone_error
from job_copies
join (select surplus_row_id as row_id, max(reread_error) as reread_error from pairs group by all)
    using (row_id)
join due_jobs using (job_key);

-- The end of a POST script is a job event, so script runs depend on which of its copies count.
insert into derived_marks by name
with of_scripts as (
    select *, dag_node as node
    from (
        from surplus_copies
        union all by name
        from derived_surplus_copies semi join due_jobs using (pool, schedd, cluster_id, proc_id)
    )
    where code = ulog_post_script_terminated()
)

from marks_of_scripts('of_scripts');

delete from derived_surplus_copies as old using due_jobs as due where is_same_job_id(old, due);
insert into derived_surplus_copies by name
select * exclude (row_id, job_key, file_id) from surplus_copies where job_key > 0;
