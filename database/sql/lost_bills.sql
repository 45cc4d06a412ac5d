select 'the closed bill for ' || (bill ->> '$.period.label')
from old.closed_bills anti join new.closed_bills using (bill)
limit 1;
