-- One row per typed line of NegotiatorLog or MatchLog. `place` orders a pool's lines. One that
-- only MatchLog has comes last in its second, since where it stood is unknown.
create or replace macro negotiator_events_between(since, until) as table
select
    *,
    (epoch_ms(time) // 1000)::hugeint * (1::hugeint << 88)
        + (origin = 'match_log')::hugeint * (1::hugeint << 87)
        + log_started::hugeint * (1::hugeint << 53)
        + position as place
from raw_negotiator
anti join retracted using (id)
where time between since and until
qualify row_number() over (partition by time, kind, id order by origin_rank(origin)) = 1;

create or replace view negotiator_events as
from negotiator_events_between(the_beginning(), the_end());
