-- One row per group: the core-hours that only users' logs show, to a session that believes those.
select
    pool, acct_group,
    {left_out: fsum(cores * overlap(started_at, counted_until, $since, $until)) / 3600} as basis
from runs
where users_word_only and counted_until > $since and started_at < $until
group by all
order by all;
