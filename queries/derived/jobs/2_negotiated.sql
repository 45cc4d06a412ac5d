-- Where a job's own records lack its owner or group, the negotiator's lines may tell.
create or replace temp table negotiated (job bigint, negotiated_as varchar[], login varchar);

select 1 from derived_requests limit 1;
select 1 from folded_jobs where lacks_ad limit 1;

insert into negotiated
with doubtful as materialized (
    select job, pool, schedd, cluster_id, submit_host, began_at, last_known_at
    from folded_jobs join due_jobs using (id_number) where lacks_ad
)

select
    job, any_value(negotiated_as),
    -- A bare name may be a group's that was given without a user.
    min(if(
        list_contains(configured.names, name), null,
        login_in(name, submitter_group(name, configured))
    ))
from (select *, unnest(negotiated_as) as name from submitters_of('doubtful'))
join doubtful using (job)
left join configurations
    on doubtful.pool = configurations.pool and began_at >= known_from and began_at < known_until
group by job;
