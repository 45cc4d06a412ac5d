-- One row per attempt that a machine ended before the job began to execute. Those leave no run.
-- `runs` names a table that holds the runs of that time.
create or replace macro failed_starts_between(runs, since, until) as table
with errors as (
    select *, blamed_machine(reason) as machine
    from job_steps
    where time >= since and time < until and machine is not null
        and code in (ulog_shadow_exception(), ulog_evicted(), ulog_held())
)

from few('errors') as errors
anti join query_table(runs) as run
    on errors.job_id = run.job_id and time >= coalesce(started_at, the_beginning())
    and epoch(time) <= epoch(counted_until) + 5
-- An exception can be followed at once by a hold with the same words.
qualify (
    code = ulog_held()
    and epoch(time) - epoch(lag(time) over (partition by job_id order by time, code)) <= 5
) is not true;

-- How often attempts fail on the sound machines, given those and all. A few successes may be luck,
-- so a failure and a success are added to them.
create or replace macro usual_failure_rate(sound_failures, sound_tries, failures, tries) as case
    when sound_tries >= 5 then sound_failures / sound_tries
    when tries > 0 then least((sound_failures + 1) / (sound_tries + 2), failures / tries)
end;
