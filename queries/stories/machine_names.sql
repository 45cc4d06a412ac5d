select machine as name from derived_runs where machine is not null
union
select machine from derived_machines
union
select machine_of(slot) from (select distinct slot from derived_requests) where slot is not null;
