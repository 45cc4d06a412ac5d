-- A view's rows, each with its UTC day. Spark has no type for ids, so they become text.
create temp table exported as
select
    * replace ({id}::varchar as {id}),
    coalesce({times}, to_timestamp(0))::date as date
from {view};
