-- Only if 02_verdicts.sql has made its tables.
select 1 from derived_verdicts where is_in_chunk(first_cycle_at) limit 1;

insert into witnessed by name
select
    pool, schedd, schedd_address, cluster_id, proc_id, without_domain(submitter) as submitter,
    acct_group, shape, hindsight, weighed.was_refused_with_room, cause, witness, proven,
    source, source_offset, to_timestamp(since) as since, to_timestamp(until) as until,
    case witness
        when 'quota_table' then ['group']
        when 'submitter_turn' then ['submitter']
        else ['cluster', 'alike']
    end as about,
    case cause
        when 'fair_share' then without_domain(behind)
        when 'group_limit' then acct_group
        when 'concurrency_limit' then regexp_extract(words, 'limit (.*) reached', 1)
    end as blocked_by,
    case
        when cause = 'user_limit' then 'the submitter was at its ceiling'
        when cause = 'fair_share' then 'the submitter had its share'
        when cause = 'group_limit' then case held_by
            when 'no_quota' then 'the group has no quota'
            when 'capped' then 'a cap held the group back'
            else 'the group was at its limit'
        end
        when cause = 'pool_full' and proven then 'the pool had no free cores'
        when cause = 'unknown' and words is not null then 'the negotiator said only: ' || words
        else coalesce(words, 'alike jobs were matched first')
    end as detail
from weighed_verdicts as weighed join due_verdicts on verdict = due_verdicts.rowid;
