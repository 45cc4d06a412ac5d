create or replace view causes as
select *, row_number() over (order by cause) as cause_number
from (values {rows}) as causes(cause, rank, is_standing);
