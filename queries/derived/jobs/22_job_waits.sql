-- One row per stretch in which a queued job did not run, with the state that its own records show.
-- The view `waits` finds the causes of the time that it was idle.
create or replace temp table job_waits as
with lives as materialized (
    select
        job, queued_at, coalesce(finished_at, if(is_superseded, last_known_at, null)) as left_at,
        case
            -- A job that is submitted on hold has no event for that.
            when is_released_first
                or (history.hold_code = submitted_on_hold() and first_hold_at is null)
                then 'held'
            when submitted_at is null and history.holds > 0 then 'unknown'
            else 'idle'
        end as first_state,
        submitted_at, history.holds, history.last_status, history.hold_code as last_hold_code
    from job_rows
    where uses_slot
),

changes as (
    select
        job, queued_at as time, -1 as place,
        if(is_materialised, 'not_materialised', first_state) as state,
        if(state = 'held', 'submitted on hold', null) as detail,
        if(state = 'held', submitted_on_hold(), null) as hold_code
    from lives join (select job, is_materialised from job_rows) using (job)
    where queued_at is not null
    union all by name
    select
        job, time, step as place,
        case
            when code = ulog_submit() then first_state
            when code = ulog_held() then 'held'
            when is_input_transfer(transfer_type) then 'starting'
            when code = ulog_released() or closes_run(code) then 'idle'
        end as state,
        case
            when code = ulog_held() then reason
            when state = 'held' then 'submitted on hold'
            when state = 'starting' then 'transferring input files'
        end as detail,
        case when code = ulog_held() then reason_code when state = 'held' then submitted_on_hold()
        end as hold_code
    from steps join lives using (job)
    where state is not null
    union all by name
    select job, started_at as time, 1 as runs from job_runs where started_at is not null
    union all by name
    select
        job, ended_at as time, 0 as place, if(started_at is null, 0, -1) as runs,
        case
            when outcome = 'lost' and closed_at is not null then 'disconnected'
            when closed_at is not null then 'idle'
            when outcome = 'held' and is_last and last_status = status_held() then 'held'
            when outcome in ('evicted', 'retried') and holds is null then 'idle'
            else 'unknown'
        end as state,
        if(state in ('disconnected', 'held'), stop_detail, null) as detail,
        if(state = 'disconnected', machine, null) as machine,
        if(state = 'held', last_hold_code, null) as hold_code
    from job_runs join lives using (job)
    where ended_at is not null
),

moments as (
    select
        job, time,
        sum(sum(runs)) over life > 0 as is_running,
        last_value(
            arg_max(struct_pack(state, detail, machine, hold_code), (place, state))
                filter (state is not null) ignore nulls
        ) over life as wait
    from changes
    group by job, time
    window life as (partition by job order by time)
),

turns as (
    select job, time, if(is_running, null, wait) as wait
    from moments
    qualify if(is_running, null, moments.wait) is distinct from
        lag(if(is_running, null, moments.wait)) over (partition by job order by time)
)

select
    job, time as started_at, least(lead(time) over life, left_at) as ended_at, unnest(wait),
    case when ended_at is not null then
        lead(time) over life is not distinct from ended_at
            and coalesce((lead(wait) over life).state, 'starting') = 'starting'
    end as leads_to_start
from turns
join lives using (job)
window life as (partition by job order by time)
qualify wait is not null and coalesce(time < ended_at, true);
