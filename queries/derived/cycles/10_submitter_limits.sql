delete from derived_submitter_limits as stop using due_stretches as due
where is_in_chunk(cycle_at) and stop.pool = due.pool
    and second_of(cycle_at) between since and last_changed;

insert into derived_submitter_limits by name
with turns as (
    select
        cycle_id, submitter, arg_min(negotiating_group, place) as negotiating_group,
        min(place) as first_place,
        bool_or(reason = 'ceiling') as is_at_ceiling,
        arg_max(coalesce(reason, kind), place) as last_word
    from turn_lines
    where kind in ('match', 'rejection', 'submitter_stopped') and origin != 'match_log'
        and submitter is not null
    group by cycle_id, submitter
),

-- Within a group, the negotiator takes the submitters in the order of their priorities.
ranked as (
    select *, first_value(if(last_word = 'match', null, submitter) ignore nulls) over better
        as behind
    from turns
    window better as (
        partition by cycle_id, negotiating_group order by first_place
        rows between unbounded preceding and 1 preceding
    )
)

select
    pool, started_at as cycle_at, cycle_id, submitter, negotiating_group as acct_group,
    if(is_at_ceiling, 'user_limit', 'fair_share') as cause,
    if(is_at_ceiling, null, behind) as behind
from ranked
join cycle_spans using (cycle_id)
where is_due and (is_at_ceiling or (behind is not null and is_share_used(last_word)))
order by started_at;
