-- The settings that put jobs into groups. None is NULL, or a later one would take its place.
select
    coalesce(setting('group_rules')::varchar, '[]') as group_rules,
    coalesce(setting('default_group')::varchar, 'null') as default_group;
