-- A number that orders a pool's lines. A line of MatchLog comes last in its second, since where it
-- stood among NegotiatorLog's is unknown.
create or replace macro place_of(at_time) as second_of(at_time)::hugeint * (1::hugeint << 88);
create or replace macro place_of_line(e) as
    place_of(e.time) + if(e.origin = 'match_log', 1::hugeint << 87, 0)
        + e.log_started::hugeint * (1::hugeint << 53) + e.position;

-- One row per event that was taken back.
create or replace view retracted as
select retracted_id as id from raw_pipeline where kind = 'retraction';

-- One row per line in the table `copies`, less MatchLog's copies of NegotiatorLog's lines.
create or replace macro negotiator_lines(copies) as table
with in_both as (
    select time, id
    from query_table(copies)
    semi join (from query_table(copies) where origin = 'match_log') using (time, id)
    where origin != 'match_log'
)

select e.*, place_of_line(e) as place
from query_table(copies) as e
anti join retracted using (id)
anti join in_both on e.time = in_both.time and e.id = in_both.id and e.origin = 'match_log';

-- A cycle that nothing ends takes no lines from later than this after its start.
create or replace macro longest_cycle_seconds() as 86400;

-- A large pool always has some stranded cores, so it is full if under that share of them is free.
create or replace macro is_full(free_cores, pool_cores, share)
    as free_cores < greatest(1, share * pool_cores);

-- The rejections that prove that a claimed slot suits the job.
create or replace macro is_slot_claimed(reason)
    as reason in ('PREEMPTION_REQUIREMENTS == False', 'insufficient priority');

-- The rejections and stops of a submitter that may take no more in this cycle.
create or replace macro is_share_used(reason) as reason in (
    'share_used', 'submitter limit exceeded', 'group quota exceeded', 'fair share exceeded'
);

-- Jobs of different shapes are never alike to the negotiator. NULL if the requests are unknown.
create or replace macro shape_of(cpus, memory_mb, gpus)
    as if(cpus is null, null, hash(cpus, memory_mb, coalesce(gpus, 0)));
