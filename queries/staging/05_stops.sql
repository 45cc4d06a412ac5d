-- What stopped a run, by the code and the words of its hold, eviction or removal. The codes are
-- HTCondor's HoldReasonCode and VacateReasonCode; before 24.3 an eviction has at most words.
create or replace macro stop_cause(code, reason) as case
    when code = 34 and 'disk' in lower(coalesce(reason, '')) then 'machine_policy'
    when code = 34 or (
        coalesce(code, 0) in (0, 21)
        and regexp_matches(reason, '(?i)memory (limit|usage exceeded)|out-of-memory')
    ) then 'memory_limit'
    when code in (11, 12, 13, 18, 32, 33)
        or regexp_matches(reason, '^Transfer (in|out)put files failure')
        then 'transfer_failure'
    when code in (3, 5, 26, 27, 46, 47, 1000, 1001)
        or regexp_matches(reason, '^The (job attribute|system macro) |^The job exceeded allowed')
        then 'job_policy'
    when code in (1, 1004, 1010, 1017, 1022, 1023) or regexp_matches(
        reason, '\(by user |^User requested|^removed because <OtherJobRemoveRequirements'
    ) then 'command'
    when code in (6, 7, 8, 9, 10, 14, 19, 23, 35, 43, 45, 1003, 1006, 1024) then 'start_failure'
    when code in (21, 1011, 1013, 1014, 1015, 1016) then 'machine_policy'
    when code = 1018 then 'rank_preemption'
    when code = 1019 then 'priority_preemption'
    when code = 1025 then 'exit'
    else 'unknown'
end;

-- The job left its slot because it had just saved a checkpoint.
create or replace macro is_after_checkpoint(code) as code is not distinct from 1025;

-- How long HTCondor waited for a lost machine, if the reason says so.
create or replace macro lease_in(reason)
    as plausible_seconds(try_cast(regexp_extract(reason, 'JobLeaseDuration \((\d+)', 1) as double));

-- The job router's source job mirrors the events of its copy, with that job's id for a host.
create or replace macro is_job_id(host) as coalesce(regexp_matches(host, '^\d+\.\d+$'), false);

-- The stages of a file transfer: of input up to 3, and then of output.
create or replace macro is_input_transfer(stage) as coalesce(stage <= 3, false);
create or replace macro output_started() as 5;
create or replace macro output_finished() as 6;

-- How the last run of a removed job ended. If the job was held or idle when it was removed, the
-- removal only swept it up.
create or replace macro removal_outcome(status_before, reason) as case
    when status_before = status_held() then 'held'
    when status_before = status_idle() then 'evicted'
    when is_by_policy(reason) then 'removed_by_policy'
    else 'removed'
end;

create or replace macro submitted_on_hold() as 15;
