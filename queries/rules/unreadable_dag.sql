select pool, nodes_log as subject, owner, reason,
    [{time: noticed_at, source: nodes_log, source_offset: null, text: reason}] as evidence
from unreadable_dags
order by noticed_at desc, nodes_log;
