-- One row per value that admits a job to some machines.
create or replace view reservations as
select lower(machines) as machines, attribute, lower(attribute) as name, unnest("values") as value
from (
    select given.machines, unnest(given.attribute) as attribute, given."values"
    from (
        select unnest(from_json(
            setting('reservations'),
            '[{"machines": "varchar", "attribute": ["varchar"], "values": ["varchar"]}]'
        )) as given
    )
);
