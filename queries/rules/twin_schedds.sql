-- Pairs of names under which the same jobs are stored: with one id, submitted and ended together.
with jobs as materialized (
    select
        pool, schedd, cluster_id, proc_id, owner, submit_host, own_schedd, source,
        epoch(submitted_at) as submitted, epoch(finished_at) as finished,
        first_seen_at is not null as has_events, history_line is not null as has_ad
    from derived_jobs
    where is_believed(by_admin_logs) and began_at < $until + interval 26 hours
        and (finished_at >= $since - interval 26 hours or finished_at is null)
        and (select count(distinct (pool, schedd)) > 1 from derived_reaches where schedd != '')
),

twins as (
    select one, other
    from jobs as one
    join jobs as other using (cluster_id, proc_id)
    where (one.pool, one.schedd) < (other.pool, other.schedd)
        and is_zones_apart(one.submitted - other.submitted, 1)
        and coalesce(
            abs(one.finished - other.finished - (one.submitted - other.submitted)) <= 3, true
        )
        and coalesce(one.owner = other.owner, true)
        and coalesce(one.own_schedd = other.own_schedd, true)
        and case
            when one.has_events and other.has_events then one.submit_host = other.submit_host
            when one.has_ad and other.has_ad then one.submitted = other.submitted
            -- One name has only its events, and the other only its ad.
            else one.pool = other.pool or one.finished is not null and other.finished is not null
        end
)

select
    one.pool, one.schedd as subject, other.pool as other_pool, other.schedd as other_schedd,
    count(*) as jobs, list_sort(list(distinct other.source))[:3] as files, null as evidence
from twins
group by all
order by all;
