select machine as name from runs where machine is not null
union
select machine_of(slot) from stored_negotiator where kind = 'match';
