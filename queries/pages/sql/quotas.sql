-- One row per group that the viewer sees, the furthest under its entitlement or over its quota
-- first.
select *, greatest(core_hours_below_entitlement / negotiated_hours, used_cores - quota_cores)
    as off_by
from period_shares
where is_seen(null, acct_group) and (quota_cores > 0 or used_cores > 0 or demand_cores > 0)
order by pool, off_by desc, acct_group;
