-- A NULL pool or schedd stands for any, and the negotiator's rows have no schedd.
create or replace temp view changed_events as
from (
    select rowid as row_id, * from raw_{family}
    union all by name
    select null::varchar as schedd where false
) as stored
semi join forgotten
    on stored.file_id = forgotten.file_id
    and coalesce(stored.pool = forgotten.pool, true)
    and coalesce(stored.schedd = forgotten.schedd, true);
