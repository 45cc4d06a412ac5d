select 1 from outage_signs limit 1;

-- An outage that has not ended counts only for as long as the pool's other logs go on.
with known as (select pool, max(last_at) as known_until from derived_log_spans group by pool),

measured as (
    select
        *,
        overlap(started_at, coalesce(ended_at, known_until, started_at), $since, $until) as seconds,
        coalesce(schedd, host, 'a host that no log names')
            || if(name = daemon or schedd is not null, '', ' (' || upper(name) || ')') as place
    -- A daemon that has been away for weeks was retired.
    from outages_since($since - interval 7 day)
    left join known using (pool)
    where started_at < $until and coalesce(ended_at, the_end()) >= $since
)

select
    pool, daemon as subject, daemon,
    count(*) as outages,
    count(*) filter (crashed) as crashes,
    sum(seconds) as all_seconds,
    bool_or(coalesce(ended_at >= $until, true)) as is_down, is_down as is_ongoing,
    min(started_at) as first_at, max(started_at) as last_at, first_at < $since as began_before,
    list_sort(list(distinct place)) as places,
    time_text(max(started_at)) as last_time,
    list(
        {time: started_at, source: source, source_offset: source_offset, text: detail}
        order by started_at desc, place
    )[:5] as evidence
from measured
-- A startd that was stopped on purpose is ordinary maintenance, which holds up no queue.
where (crashed and (seconds > 0 or started_at >= $since))
    or (daemon in ('schedd', 'negotiator', 'collector') and seconds >= 60)
group by pool, daemon
order by crashes desc, all_seconds desc, daemon;
