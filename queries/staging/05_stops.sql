-- The causes of a stop that a daemon's log may improve on.
create or replace macro is_vague(stopped_by) as stopped_by in ('unknown', 'system_error');

-- The machine that a shadow's message blames, if it names one. A transfer that fails at the access
-- point names the slot too, but is no fault of its.
create or replace macro blamed_machine(reason) as if(
    reason like '%failure at access point%', null,
    nullif(regexp_extract(
        reason,
        '(?:Error from (?:starter on )?|failure at execution point )(?:[^\s:]*@)?([\w.-]+)', 1
    ), '')
);
