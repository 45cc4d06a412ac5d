-- Small definitions that the views share.

create or replace macro the_beginning() as '-infinity'::timestamptz;
create or replace macro the_end() as 'infinity'::timestamptz;

-- A site's setting, as JSON: the session's own, or else the one that a writer last saved.
create or replace macro setting(wanted) as
    coalesce(
        getvariable(wanted), (select value from checkpoints where key = 'setting:' || wanted)
    )::json;

create or replace macro starvation_share() as coalesce(setting('starvation_share')::double, 0.75);
create or replace macro pool_full_share() as coalesce(setting('pool_full_share')::double, 0.05);
create or replace macro episode_gap_seconds()
    as 60 * coalesce(setting('episode_gap_minutes')::double, 15);
create or replace macro admin_logs_only()
    as coalesce(getvariable('admin_logs_only')::boolean, false);

create or replace macro host_of(address)
    as nullif(regexp_extract(address, '^<(\[[^\]]+\]|[^:?>]+)', 1), '');
create or replace macro alias_of(address)
    as nullif(regexp_extract(address, '[?&]alias=([^&>]+)', 1), '');
create or replace macro machine_of(slot) as split_part(slot, '@', -1);
create or replace macro machine_at(slot, address)
    as coalesce(machine_of(slot), alias_of(address), host_of(address));

-- The seconds that two spans share; none if the first has no known start.
create or replace macro overlap(start, finish, since, until) as
    if(start is null, 0, greatest(0, epoch(least(finish, until)) - epoch(greatest(start, since))));

-- A time given as text or in seconds, or the fallback.
create or replace macro time_or(given, fallback) as coalesce(given::timestamptz, fallback);
create or replace macro epoch_or(given, fallback) as coalesce(to_timestamp(given), fallback);

-- Users can edit their own logs, so the administrator's copy of an event comes first.
create or replace macro origin_rank(origin) as
    case origin when 'user_log' then 2 when 'nodes_log' then 1 when 'match_log' then 1 else 0 end;

-- 'a.b.c' gives ['a', 'a.b', 'a.b.c'].
create or replace macro ancestry(name) as list_transform(
    string_split(name, '.'), lambda _, depth: array_to_string(string_split(name, '.')[:depth], '.')
);
-- HTCondor ignores the case of group names.
create or replace macro lineage(name) as ancestry(lower(name));
create or replace macro is_within(acct_group, ancestor) as
    ancestor is null or coalesce(
        starts_with(lower(acct_group) || '.', lower(ancestor) || '.'), false
    );

create or replace macro without_domain(submitter) as regexp_replace(submitter, '@[^@]*$', '');

-- A submitter's name less its domain and its user; '' if no group is left.
create or replace macro claimed_group(submitter) as
    regexp_extract(without_domain(submitter), '^(.*)\.', 1);

-- The deepest configured group on the way to the claimed one, as the negotiator finds it.
create or replace macro submitter_group(submitter, configured) as case
    when claimed_group(submitter) = '' then '<none>'
    when configured is not null then coalesce(
        list_filter(
            list_transform(
                lineage(claimed_group(submitter)),
                lambda step: configured.names[list_position(configured.lowered, step)]
            ),
            lambda name: name is not null
        )[-1],
        '<none>'
    )
end;

create or replace macro group_list(names) as
    {'names': names, 'lowered': list_transform(names, lambda name: lower(name))};

-- The value of `Name = value` in a job's submit notes.
create or replace macro noted(notes, name) as
    nullif(regexp_extract(notes, '(?i)\b' || name || '\s*=\s*"?([\w.@-]+)', 1), '');

-- Scheduler (DAGMan), grid and local jobs run on no slot of the pool.
create or replace macro uses_slot(universe) as coalesce(universe, 5) not in (7, 9, 12);

-- A reason less the paths, addresses and numbers that make each one unique.
create or replace macro reason_pattern(reason) as
    left(regexp_replace(reason, '\S*[/@]\S*|<[^>]*>|\d+', '…', 'g'), 200);

create or replace macro is_by_policy(reason)
    as regexp_matches(reason, '(?i)periodic_?remove|exceeded allowed');

-- The kinds of waste that a machine can be to blame for.
create or replace macro is_failure(wasted_on) as
    coalesce(wasted_on in ('failed', 'retried', 'held', 'lost', 'shadow_exception'), false);

-- For the named queries, where either end of the period may be left out.
create or replace macro hours_within(start, finish, since, until) as
    overlap(start, finish, time_or(since, the_beginning()), time_or(until, the_end())) / 3600;
