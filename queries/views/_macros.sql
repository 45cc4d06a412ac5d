-- Small definitions that the views share.

create or replace macro the_beginning() as '-infinity'::timestamptz;
create or replace macro the_end() as 'infinity'::timestamptz;

-- The thresholds of starvation. A session overrides one with `set variable`.
create or replace macro starvation_share() as coalesce(getvariable('starvation_share')::double, 0.75);
create or replace macro pool_full_share() as coalesce(getvariable('pool_full_share')::double, 0.05);
create or replace macro episode_gap_seconds() as
    60 * coalesce(getvariable('episode_gap_minutes')::double, 15);

-- Users can edit their own logs, so the administrator's copy of an event comes first.
create or replace macro origin_rank(origin) as
    case origin when 'user_log' then 2 when 'nodes_log' then 1 when 'match_log' then 1 else 0 end;

-- 'a.b.c' gives ['a', 'a.b', 'a.b.c'], in lower case.
create or replace macro lineage(name) as list_transform(
    string_split(lower(name), '.'),
    lambda _, depth: array_to_string(string_split(lower(name), '.')[:depth], '.')
);

-- A submitter's name less its domain and its user; '' if no group is left.
create or replace macro claimed_group(submitter) as
    regexp_extract(regexp_replace(submitter, '@[^@]*$', ''), '^(.*)\.', 1);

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
