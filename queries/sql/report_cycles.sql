-- The period's cycles, with a day's margin for episodes that cross its edges.
create temp table period_spans as
from cycle_spans_between($since - interval 1 day, $until + interval 1 day);

create temp table period_group_cycles as
from group_cycles_in('period_spans', $since - interval 1 day, $until + interval 1 day);
