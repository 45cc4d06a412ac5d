-- One row per day, with a fingerprint that does not depend on the order of its rows.
select date::varchar as date, count(*) || '-' || sum(hash(exported)) as fingerprint
from exported
group by all
order by all;
