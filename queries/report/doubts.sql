select
    report,
    coalesce(fsum(cores * hours) filter (owner is null), 0) as unknown_owner_core_hours,
    coalesce(fsum(cores * hours) filter (acct_group is null), 0) as unknown_group_core_hours,
    coalesce(fsum(cores * hours) filter (estimated), 0) as estimated_core_hours,
    coalesce(fsum(cores * hours) filter (confirmed), 0) as confirmed_core_hours,
    confirmed_core_hours / nullif(fsum(cores * hours), 0) as confirmed_share,
    coalesce(fsum(cores * hours) filter (users_word_only), 0) as users_logs_core_hours,
    count(*) filter (estimated) as estimated_runs,
    count(job_id) filter (started_at is null) as runs_of_unknown_length,
    count(*) filter (outcome = 'running') as runs_still_going,
    count(job_id) as runs,
    (
        select count(*) from unparsed
        where time >= $since and time < $until and coalesce(pool = $pool, true)
    ) as unparsed_records,
    (
        select count(*) from disbelieved
        where time >= $since and time < $until and coalesce(pool = $pool, true)
    ) as disbelieved_events
from (select unnest(range(len($groups))) as report)
left join (from period_runs join members on acct_group is not distinct from member where share > 0)
    using (report)
group by report;
