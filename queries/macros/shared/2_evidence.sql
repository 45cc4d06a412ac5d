-- An event as a line of evidence: where it stood, and its gist in the words of its log.

create or replace macro line(e, text) as
    {
        time: e.time, source: e.source, source_offset: e.source_offset,
        text: left(coalesce(text, ''), 2500)
    };

create or replace macro number(value) as format('{:g}', value::double);

-- A time in the zone that the command was given, with its offset; or else in UTC.
create or replace macro local_time(at_time)
    as timezone(coalesce(getvariable('zone'), 'UTC'), at_time);
create or replace macro offset_text(minutes) as if(
    minutes = 0, ' UTC',
    format('{}{:02d}:{:02d}', if(minutes < 0, '-', '+'), abs(minutes) // 60, abs(minutes) % 60)
);
create or replace macro time_text(at_time) as strftime(local_time(at_time), '%Y-%m-%d %H:%M:%S')
    || offset_text((epoch(local_time(at_time)) - epoch(at_time))::int // 60);

create or replace macro result_text(exit_code, signal) as
    coalesce('status ' || exit_code, 'signal ' || signal);

-- Only a start names a machine. For other events, giving NULL spares reading those slow columns.
create or replace macro job_line_on(e, machine) as line(e, concat_ws(
    ' ',
    format('{:03d} ({}.{})', e.code, e.cluster_id, e.proc_id),
    e.name,
    'of node ' || e.dag_node,
    'on ' || machine,
    'with ' || result_text(e.exit_code, e.signal),
    e.reason
));
create or replace macro job_line(e)
    as job_line_on(e, coalesce(e.slot, alias_of(e.execute_host), e.execute_host));

create or replace macro request_line(e) as line(e, case e.kind
    when 'match' then format('Matched {}.{} {} {}', e.cluster_id, e.proc_id, e.submitter, e.slot)
        || coalesce(' preempting ' || e.victim, '')
    when 'rejection' then format(
        'Rejected {}.{} {}: {}', e.cluster_id, e.proc_id, e.submitter, e.reason
    )
end);

create or replace macro negotiator_line(e) as line(e, case e.kind
    when 'match' then request_line(e).text
    when 'rejection' then request_line(e).text
    when 'submitter_turn' then 'Negotiating with ' || e.submitter
    when 'group_turn'
        then 'Group ' || e.acct_group
        || coalesce(' - skipping, ' || e.reason, ' - BEGIN NEGOTIATION')
    when 'group_quota' then format(
        '{} quota {} claimed {} requested {}',
        e.acct_group, number(e.quota_cores), number(e.used_cores), number(e.demand_cores)
    )
    else coalesce(e.text, e.kind)
end);

create or replace macro claim_line(e) as line(e, concat_ws(
    ' ', e.cluster_id || '.' || e.proc_id, 'on ' || coalesce(e.slot, e.machine) || ':', e.detail
));

create or replace macro script_line(e) as line(e, format(
    '{} Script of node {} ended with {}', upper(e.script), e.node,
    result_text(e.exit_code, e.signal)
));

create or replace macro dagman_line(e) as line(e, case e.kind
    when 'script_ended' then script_line(e).text
    when 'node_job_ended' then format(
        'Node {} job ({}.{}) {}', e.node, e.cluster_id, e.proc_id,
        coalesce('ended with ' || result_text(e.exit_code, e.signal), 'was removed')
    )
    when 'script_detail' then concat_ws(': ', e.command, e.text)
    else concat_ws(
        ' ', replace(e.kind, '_', ' '), upper(e.script), e.node, result_text(e.exit_code, e.signal),
        e.text
    )
end);

-- The last rows of a table in each pool. It is quicker to word only those that a timeline shows.
create or replace macro last_of(events, most) as table
from query_table(events)
qualify row_number() over (partition by pool order by time desc, source desc, source_offset desc)
    <= most;

-- The start of a command that replays a period, as a list of its words.
create or replace macro whatif_command(pool, since, until) as
    ['poolwatch', 'whatif', '--from', strftime(since::timestamptz, '%Y-%m-%dT%H:%M:%SZ')]
    || ['--to', strftime(until::timestamptz, '%Y-%m-%dT%H:%M:%SZ')]
    || if((select count(distinct each.pool) from derived_reaches as each) > 1, ['--pool', pool],
        []);
