-- One row per copy of a job event that another copy dates to a different year or hour, where one
-- of the two is a guess. Their ids differ, so the event would count twice. The copy that gives way
-- is the one from the less trusted log, or else the guess.
create or replace macro misdated_among(copies) as table
with doubtful as (from query_table(copies) where guessed is not null and cluster_id > 0)

select distinct unnest(
    if(
        origin_rank(other.origin) > origin_rank(doubtful.origin),
        {id: other.id, origin: other.origin},
        {id: doubtful.id, origin: doubtful.origin}
    )
)
from doubtful
join query_table(copies) as other
    on doubtful.pool = other.pool
    and doubtful.schedd = other.schedd
    and doubtful.cluster_id = other.cluster_id
    and doubtful.proc_id = other.proc_id
    and doubtful.code = other.code
    and epoch_ms(doubtful.time) % 1800000 = epoch_ms(other.time) % 1800000
    and doubtful.file_id != other.file_id
    and (other.guessed is null or other.origin != doubtful.origin)
    and case doubtful.guessed
        when 'hour' then abs(epoch(doubtful.time) - epoch(other.time)) in (1800, 3600)
        else abs(epoch(doubtful.time) - epoch(other.time)) > 360 * 86400
            and abs(dayofyear(doubtful.time) - dayofyear(other.time)) in (0, 1, 2, 364, 365)
    end;
