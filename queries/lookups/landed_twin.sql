-- A job of the batch that is also stored under another pool or schedd. All schedds count their jobs
-- alike, so an id and a second are not enough: more of the two records must agree.
with batch as materialized (
    select distinct pool, schedd, cluster_id, proc_id
    from milestones_in('changed_events', 'changed_events')
),

near as materialized (
    select *, (pool, schedd) as name, (pool, schedd, cluster_id, proc_id) in (
        select (pool, schedd, cluster_id, proc_id) from batch
    ) as is_new
    from milestones_in($events, $ads)
    semi join batch using (cluster_id, proc_id)
    where time between $since and $until and cluster_id between $first_cluster and $last_cluster
        and (is_admins or list_contains($users_names::varchar[][], [pool, schedd]))
),

alike as (
    select one, other
    from near as one
    join near as other using (what, cluster_id, proc_id)
    where one.name != other.name and case what
        when 'submission' then one.submit_host = other.submit_host
            and is_zones_apart(one.second - other.second, 0)
        when 'ad' then one.queued = other.queued and one.second = other.second
            and coalesce(one.own_schedd = other.own_schedd, true)
    end
),

-- One name has only the job's ad, and the other only its events.
halves as materialized (
    select ad, submission
    from (from near where what = 'ad') as ad
    join (from near where what = 'submission') as submission using (cluster_id, proc_id)
    join (from near where what = 'end') as ending using (cluster_id, proc_id)
    where ad.name != submission.name and ending.name = submission.name
        and abs(ending.second - ad.second - (submission.second - ad.queued)) <= 2
        and (
            abs(submission.second - ad.queued) <= 1
            or is_zones_apart(submission.second - ad.queued, 1)
                and is_address_of(submission.submit_host, null, ad.own_schedd)
        )
        -- Two schedds of one host may be given the same work at once.
        and (
            is_address_of(submission.submit_host, null, ad.own_schedd)
            or machine_of(ad.own_schedd) != alias_of(submission.submit_host)
        ) is not false
        and not exists (
            from near as own
            where (own.cluster_id, own.proc_id) = (ad.cluster_id, ad.proc_id)
                and own.name = if(own.what = 'ad', submission.name, ad.name)
        )
)

select one as landed, other as stored
from (from alike union all from halves union all select submission, ad from halves)
where one.is_new
order by other.is_new, one.cluster_id, one.proc_id, one.name desc
limit 1;
