create temp macro job_state(status, exit_code, signal) as case
    when has_failed(status, exit_code, signal) then 'failed'
    when status = 'completed' then 'succeeded'
    else coalesce(status, 'unknown')
end;
