select
    to_timestamp(min(least(queued, second)) - 26 * 3600) as since,
    max(time) + interval 26 hours as until,
    min(cluster_id) as first_cluster, max(cluster_id) as last_cluster
from milestones_in('changed_events', 'changed_events');
