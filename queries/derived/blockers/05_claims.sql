select 1 from claim_failures where is_in_chunk(time) limit 1;

-- Failed claims in a time that no NegotiatorLog covers.
insert into witnessed by name
with failures as (from claim_failures where is_in_chunk(time) and proc_id is not null)

select
    pool, schedd, cluster_id, proc_id, ['job'] as about, since, until, cause,
    'failed_claim' as witness, machine as blocked_by, detail, machine, false as proven,
    source, source_offset
from until_retried('failures', 'due_cycles')
where cycle_at is null;
