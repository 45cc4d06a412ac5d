select
    pool, file_name as subject, sum(events)::bigint as events, time_text(max(last_at)) as stamp,
    null as evidence, true as is_ongoing
from dated_spans(to_timestamp($now))
where (is_out_of_order or is_absurd_leap) and last_at >= $since
group by pool, file_name
order by pool, subject;
