set variable chunk = (select chunk_between(min(first_at), max(last_at)) from due);

create or replace temp table former_lines as from derived_daemon_lines where is_in_chunk(time);

delete from derived_daemon_lines where is_in_chunk(time);

create or replace temp table due_lines as
with lines as (
    select * exclude (guessed, file_id) from chunk_of('daemons')
    union all by name
    select id, time, 'job_stopped' as kind, pool, origin, source, source_offset, slot, reason,
        'Preempting ' || victim || ' on ' || slot || ' for ' || submitter as text
    from chunk_of('negotiator')
    where kind = 'preemption'
)

from lines anti join retracted using (id);

-- The next step, in Python, fills this.
create or replace temp table folded_stops (line bigint, stopped_by varchar);
