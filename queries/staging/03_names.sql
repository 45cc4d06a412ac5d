-- The names of machines, groups and submitters, as HTCondor writes them.

create or replace macro host_of(address)
    as nullif(regexp_extract(address, '^<(\[[^\]]+\]|[^:?>]+)', 1), '');
create or replace macro alias_of(address)
    as nullif(regexp_extract(address, '[?&]alias=([^&>]+)', 1), '');

-- Daemons that share a port differ in their sockets. The numbers change when HTCondor restarts.
create or replace macro socket_of(address) as regexp_replace(
    nullif(regexp_extract(address, '[?&]sock=([^&>]+)', 1), ''),
    '(^|_)\d+_[0-9a-f]{4}(_\d+)?$', ''
);
create or replace macro daemon_at(address)
    as host_of(address) || coalesce('?' || nullif(socket_of(address), ''), '');
create or replace macro sockets_differ(one, other)
    as coalesce(nullif(socket_of(one), '') != nullif(socket_of(other), ''), false);

-- Whether an address is that of a schedd, to judge by an address that it once had, or else by its
-- name. NULL if there is nothing to compare.
create or replace macro is_address_of(address, submit_host, schedd) as if(
    submit_host is null,
    schedd = coalesce(nullif(nullif(socket_of(address), 'schedd'), '') || '@', '')
        || alias_of(address),
    not sockets_differ(address, submit_host) and (
        host_of(address) = host_of(submit_host)
        or (alias_of(address) in (schedd, alias_of(submit_host))) is true
    )
);

create or replace macro schedd_in(global_job_id) as split_part(global_job_id, '#', 1);

create or replace macro machine_of(slot) as split_part(slot, '@', -1);
create or replace macro machine_at(slot, address)
    as coalesce(machine_of(slot), alias_of(address), host_of(address));

-- 'a.b.c' gives ['a', 'a.b', 'a.b.c']. Users choose these names, so only 32 levels count.
create or replace macro ancestry(name) as list_transform(
    string_split(name, '.')[:32],
    lambda _, depth: array_to_string(string_split(name, '.')[:depth], '.')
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

-- `nice_user = true` puts a job in this group, which sites seldom configure.
create or replace macro is_nice(submitter) as starts_with(submitter, 'nice-user.');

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
    when is_nice(submitter) then '<none>'
end;

-- The login in the name of a submitter of that group. NULL where a dot may be part of it:
-- `jane.smith` may be jane.smith, or smith in a group that the pool lacks.
create or replace macro login_in(submitter, acct_group) as if(
    lower(claimed_group(submitter)) in ('', 'nice-user', lower(acct_group)),
    regexp_extract(without_domain(submitter), '[^.]*$'), null
);

create or replace macro group_list(names) as
    {'names': names, 'lowered': list_transform(names, lambda name: lower(name))};

-- The two numbers of a job id such as '12.0'.
create or replace macro cluster_in(id) as try_cast(split_part(id, '.', 1) as bigint);
create or replace macro proc_in(id) as try_cast(split_part(id, '.', 2) as bigint);
