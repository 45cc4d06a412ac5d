-- While the archive was away, old events landed without being looked for there.
set variable unchecked = (
    select {{since: min(time), until: max(time)}}
    from raw_{family}
    where time <= (select max(last_at) from archive_files where family = '{family}')
);

delete from raw_{family}
where time <= getvariable('unchecked').until and (id, origin) in (
    select (id, origin)
    from stored_{family}
    where time between getvariable('unchecked').since and getvariable('unchecked').until
    group by id, origin
    having count(*) > 1
);
