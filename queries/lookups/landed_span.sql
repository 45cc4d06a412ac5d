select
    to_timestamp(min(queued) - 26 * 3600) as since, max(time) + interval 26 hours as until,
    min(cluster_id) as first_cluster, max(cluster_id) as last_cluster
from submissions_in('changed_events', 'changed_events');
