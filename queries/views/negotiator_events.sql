create or replace macro second_of(at_time) as epoch_ms(at_time) // 1000;
create or replace macro place_of(at_time) as second_of(at_time)::hugeint * (1::hugeint << 88);

-- One row per typed line of NegotiatorLog, and of MatchLog. `place` orders a pool's lines. One of
-- MatchLog comes last in its second, since where it stood is unknown.
create or replace macro negotiator_copies_between(since, until) as table
select
    *,
    place_of(time) + if(origin = 'match_log', 1::hugeint << 87, 0)
        + log_started::hugeint * (1::hugeint << 53) + position as place
from stored_negotiator
anti join retracted using (id)
where time between since and until;

-- The same, less MatchLog's copies of NegotiatorLog's lines.
create or replace macro negotiator_events_between(since, until) as table
with ids as not materialized (
    select id, origin from stored_negotiator where time between since and until
),

in_both as (
    select id from ids
    where origin != 'match_log' and id in (select id from ids where origin = 'match_log')
)

from negotiator_copies_between(since, until) as e
anti join in_both on e.id = in_both.id and e.origin = 'match_log';

create or replace view negotiator_events as
from negotiator_events_between(the_beginning(), the_end());
