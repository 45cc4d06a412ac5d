-- One row per bill that was stored.
create or replace view bills as
select
    number, bill ->> '$.period.label' as period, since, until,
    (bill ->> 'closed_at')::timestamptz as closed_at, voided_at,
    bill ->> '$.doubts[*].name' as accepted
from closed_bills;
