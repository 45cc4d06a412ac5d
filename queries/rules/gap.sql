select pool, source as subject, count(*) as stretches,
    min(started_at) as first_at, max(started_at) as last_at,
    arg_max(reason, coalesce(started_at, the_beginning())) as reason,
    list(
        {time: started_at, source: source, source_offset: null, text: reason}
        order by started_at desc
    )[:5] as evidence
from gaps
where coalesce(started_at < $until, true) and coalesce(ended_at, started_at, $since) >= $since
group by all
order by stretches desc, subject;
