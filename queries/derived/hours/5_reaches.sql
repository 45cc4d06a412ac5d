create or replace temp table sound_files as
select pool, schedd, family, origin, file_id, min(first_at) as first_at, max(last_at) as last_at
from dated_spans(null::timestamptz)
where not is_stray
group by all;

delete from derived_reaches;
insert into derived_reaches
select pool, schedd, family, origin, min(first_at), max(last_at) from sound_files group by all;

-- One row per stretch of time that a schedd's EventLog covers, from file to consecutive file.
create or replace temp table current_coverage as
with files as (
    select
        *,
        (sequence = lag(sequence) over rotated + 1) is not true as begins_anew
    from sound_files
    left join (
        select pool, schedd, file_id, min(sequence) as sequence
        from derived_landmarks where kind = 'event_log_header' group by all
    ) using (pool, schedd, file_id)
    where origin = 'event_log'
    window rotated as (partition by pool, schedd order by first_at, sequence, file_id)
),

chains as (
    select
        *,
        sum(begins_anew::int) over (partition by pool, schedd order by first_at, sequence, file_id)
            as chain
    from files
)

select distinct pool, schedd, min(first_at) as since, max(last_at) as until
from chains
group by pool, schedd, chain;
