-- One row per copy of a job event whose guessed year or hour a better-dated copy contradicts.
-- It has another id than that copy, and would count twice.
create or replace view misdated as
with doubtful as (from raw_jobs where guessed is not null and cluster_id > 0)

select doubtful.id, doubtful.origin
from doubtful
semi join raw_jobs as better
    on doubtful.pool = better.pool
    and doubtful.schedd = better.schedd
    and doubtful.cluster_id = better.cluster_id
    and doubtful.proc_id = better.proc_id
    and doubtful.code = better.code
    and epoch_ms(doubtful.time) % 1800000 = epoch_ms(better.time) % 1800000
    and doubtful.file_id != better.file_id
    and (better.guessed is null or origin_rank(better.origin) < origin_rank(doubtful.origin))
    and case doubtful.guessed
        when 'hour' then abs(epoch(doubtful.time) - epoch(better.time)) in (1800, 3600)
        else abs(epoch(doubtful.time) - epoch(better.time)) > 360 * 86400
            and abs(dayofyear(doubtful.time) - dayofyear(better.time)) in (0, 1, 2, 364, 365)
    end;
