insert into closed_bills (number, since, until, bill)
select coalesce(max(number), 0) + 1, to_timestamp($since), to_timestamp($until), $bill
from closed_bills
returning number;
