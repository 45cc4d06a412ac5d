select machine as name from runs where machine is not null
union
select machine_of(slot) from raw_negotiator where kind = 'match';
