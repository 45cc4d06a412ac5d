-- A DAGMan that is killed may have written its last line days before.
with failures as materialized (
    from dag_runs_between($since - interval 7 days, $until, null)
    where is_latest and status = 'failed' and ended_at >= $since
)

select
    *, dag as subject, time_text(ended_at) as ended,
    list_append(list_transform(culprits[:5], lambda culprit: culprit.line), last_line) as evidence
from dag_outcomes_of('failures', $since - interval 7 days, $until, null)
order by ended_at desc, dag;
