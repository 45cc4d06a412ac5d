select
    report,
    coalesce(fsum(core_hours) filter (owner is null), 0) as unknown_owner_core_hours,
    coalesce(fsum(core_hours) filter (acct_group is null), 0) as unknown_group_core_hours,
    coalesce(fsum(core_hours) filter (estimated), 0) as estimated_core_hours,
    coalesce(fsum(core_hours) filter (confirmed), 0) as confirmed_core_hours,
    confirmed_core_hours / nullif(fsum(core_hours), 0) as confirmed_share,
    coalesce(fsum(core_hours) filter (users_word_only), 0) as users_logs_core_hours,
    coalesce(fsum(flocked_core_hours), 0) as flocked_core_hours,
    coalesce(sum(runs) filter (estimated), 0)::bigint as estimated_runs,
    coalesce(sum(runs_of_unknown_length), 0)::bigint as runs_of_unknown_length,
    coalesce(sum(runs_still_going), 0)::bigint as runs_still_going,
    coalesce(sum(runs), 0)::bigint as runs,
    (
        select count(*) from unparsed
        where time >= $since and time < $until and coalesce(pool = $pool, true)
    ) as unparsed_records,
    (
        select count(*) from disbelieved
        where time >= $since and time < $until and coalesce(pool = $pool, true)
    ) as disbelieved_events
from (select unnest(range(len($groups))) as report)
left join (
    from period_usage join members on acct_group is not distinct from member where is_in_period
) using (report)
group by report;
