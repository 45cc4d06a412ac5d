# Made by `make docs` from deploy/monitoring/alerts.py. docs/alerts.md is the runbook.
groups:
- name: poolwatch-starvation
  rules:
  - alert: GroupStarved
    expr: |
      max by (pool, group) (
        (max by (pool, group) (last_over_time(htcondor_group_episode_seconds[10m])) or max by (pool, group) (max_over_time(htcondor_group_starvation_seconds[10m]))) >= 1800
        and on (pool) time() - max by (pool) (last_over_time(htcondor_negotiator_last_cycle_timestamp_seconds[10m])) <= 900
      )
    for: 0m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.group }} in pool {{ $labels.pool }} has starved for {{ $value | humanizeDuration }}: {{ with printf `(htcondor_group_starvation_cause{pool=%[1]q, group=%[2]q} == 1 or on (pool, group) topk by (pool, group) (1, max_over_time(timestamp(htcondor_group_starvation_cause{pool=%[1]q, group=%[2]q} == 1)[30m:15s])))` $labels.pool $labels.group | query }}{{ . | first | label "cause" }}{{ else }}unknown{{ end }}'
      description: It has idle jobs, and gets well under its share of the pool.
      command: poolwatch explain group {{ $labels.group | reReplaceAll "'" "'\"'\"'" | printf "'%s'" }} --pool {{ $labels.pool | reReplaceAll "'" "'\"'\"'" | printf "'%s'" }}
      runbook_url: docs/alerts.md#groupstarved
      page_url: '{{ with query `topk(1, max by (url) (last_over_time(poolwatch_web_info[10m])))` }}{{ . | first | label "url" }}/groups/{{ $labels.group | urlquery }}?pool={{ $labels.pool | urlquery }}{{ end }}'
  - alert: GroupStarvedPastLimit
    expr: |
      max by (pool, group) (
        (max by (pool, group) (last_over_time(htcondor_group_episode_seconds[10m])) or max by (pool, group) (max_over_time(htcondor_group_starvation_seconds[10m]))) >= max by (pool, group) (last_over_time(poolwatch_paging_starvation_seconds[10m]))
        and max_over_time(max by (pool, group) ((htcondor_group_quota_cores < htcondor_group_demand_cores or htcondor_group_demand_cores) - htcondor_group_used_cores)[15m:1m]) >= max by (pool, group) (last_over_time(poolwatch_paging_deficit_cores[10m]))
        and max_over_time(max by (pool, group) ((htcondor_group_quota_cores < htcondor_group_demand_cores or htcondor_group_demand_cores) - htcondor_group_used_cores)[15m:1m]) >= 0.98 * max_over_time(max by (pool, group) ((htcondor_group_quota_cores < htcondor_group_demand_cores or htcondor_group_demand_cores) - htcondor_group_used_cores)[15m:1m] offset 30m)
        and on (pool, group) ((htcondor_group_starvation_cause{pool!=""} == 1 or on (pool, group) topk by (pool, group) (1, max_over_time(timestamp(htcondor_group_starvation_cause{pool!=""} == 1)[30m:15s]))) and on (cause) max by (cause) (last_over_time(htcondor_group_starvation_cause{cause!~"no_quota|no_match|concurrency_limit|deferred"}[10m])))
        and on (pool) time() - max by (pool) (last_over_time(htcondor_negotiator_last_cycle_timestamp_seconds[10m])) <= 900
      )
    for: 0m
    labels:
      severity: critical
    annotations:
      summary: '{{ $labels.group }} in pool {{ $labels.pool }} has starved for {{ $value | humanizeDuration }}, with no relief: {{ with printf `(htcondor_group_starvation_cause{pool=%[1]q, group=%[2]q} == 1 or on (pool, group) topk by (pool, group) (1, max_over_time(timestamp(htcondor_group_starvation_cause{pool=%[1]q, group=%[2]q} == 1)[30m:15s])))` $labels.pool $labels.group | query }}{{ . | first | label "cause" }}{{ else }}unknown{{ end }}'
      description: It is past the time and deficit set for it, and the deficit is not shrinking.
      command: poolwatch explain group {{ $labels.group | reReplaceAll "'" "'\"'\"'" | printf "'%s'" }} --pool {{ $labels.pool | reReplaceAll "'" "'\"'\"'" | printf "'%s'" }}
      runbook_url: docs/alerts.md#groupstarvedpastlimit
      page_url: '{{ with query `topk(1, max by (url) (last_over_time(poolwatch_web_info[10m])))` }}{{ . | first | label "url" }}/groups/{{ $labels.group | urlquery }}?pool={{ $labels.pool | urlquery }}{{ end }}'
  - alert: UserStarved
    expr: |
      max by (pool, submitter) (
        (htcondor_submitter_starvation_seconds or last_over_time(htcondor_submitter_starvation_seconds[10m]) and on (job, instance) up == 0) >= 1800
      )
    for: 0m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.submitter }} in pool {{ $labels.pool }} has starved for {{ $value | humanizeDuration }}: {{ with printf `htcondor_submitter_starvation_cause{pool=%[1]q, submitter=%[2]q}` $labels.pool $labels.submitter | query }}{{ . | first | label "cause" }}{{ else }}unknown{{ end }}'
      description: They have idle jobs that would fit, and get well under their share.
      command: poolwatch explain user {{ $labels.submitter | reReplaceAll "'" "'\"'\"'" | printf "'%s'" }} --pool {{ $labels.pool | reReplaceAll "'" "'\"'\"'" | printf "'%s'" }}
      runbook_url: docs/alerts.md#userstarved
      page_url: '{{ with query `topk(1, max by (url) (last_over_time(poolwatch_web_info[10m])))` }}{{ . | first | label "url" }}/users/{{ $labels.submitter | urlquery }}?pool={{ $labels.pool | urlquery }}{{ end }}'
- name: poolwatch-scripts
  rules:
  - alert: PostScriptFailed
    expr: |
      max by (pool, schedd, owner, dag) (
        (htcondor_dag_script_last_failure_timestamp_seconds{script="post"} or last_over_time(htcondor_dag_script_last_failure_timestamp_seconds{script="post"}[10m]) and on (job, instance) up == 0)
      )
    for: 1m
    labels:
      severity: warning
    annotations:
      summary: POST script failed in {{ $labels.owner }}'s {{ $labels.dag | reReplaceAll ".*/" "" }}, node {{ with printf `topk by (pool, schedd, owner, dag) (1, (htcondor_dag_script_last_failure_timestamp_seconds{script="post", pool=%[1]q, schedd=%[2]q, owner=%[3]q, dag=%[4]q} or last_over_time(htcondor_dag_script_last_failure_timestamp_seconds{script="post", pool=%[1]q, schedd=%[2]q, owner=%[3]q, dag=%[4]q}[10m]) and on (job, instance) up == 0))` $labels.pool $labels.schedd $labels.owner $labels.dag | query }}{{ . | first | label "node" }}{{ else }}unknown{{ end }}
      description: No retry is left in {{ $labels.dag }} on {{ $labels.schedd }}. Other nodes may have failed too.
      command: poolwatch explain dag {{ $labels.dag | reReplaceAll "'" "'\"'\"'" | printf "'%s'" }} --pool {{ $labels.pool | reReplaceAll "'" "'\"'\"'" | printf "'%s'" }} --schedd {{ $labels.schedd | reReplaceAll "'" "'\"'\"'" | printf "'%s'" }}
      runbook_url: docs/alerts.md#postscriptfailed
      page_url: '{{ with query `topk(1, max by (url) (last_over_time(poolwatch_web_info[10m])))` }}{{ . | first | label "url" }}/dags?dag={{ $labels.dag | urlquery }}&pool={{ $labels.pool | urlquery }}&schedd={{ $labels.schedd | urlquery }}{{ end }}'
  - alert: PostScriptsFailingAcrossOwners
    expr: |
      max by (pool) (
        count by (pool) (
          max by (pool, owner) (htcondor_dag_script_last_failure_timestamp_seconds{script="post"} or last_over_time(htcondor_dag_script_last_failure_timestamp_seconds{script="post"}[10m]) and on (job, instance) up == 0) > time() - 1800
        ) >= 3
      )
    for: 1m
    labels:
      severity: critical
    annotations:
      summary: POST scripts of {{ $value | printf "%.0f" }} owners failed within 30 minutes in pool {{ $labels.pool }}
      description: That points at something they share, such as storage or the access point.
      command: poolwatch sql 'from failed_nodes order by failed_at desc limit 50'
      runbook_url: docs/alerts.md#postscriptsfailingacrossowners
      page_url: '{{ with query `topk(1, max by (url) (last_over_time(poolwatch_web_info[10m])))` }}{{ . | first | label "url" }}/?pool={{ $labels.pool | urlquery }}&only=post_script_failure{{ end }}'
- name: poolwatch-pool
  rules:
  - alert: PoolShrank
    expr: |
      max by (pool) (
        1 - max by (pool) (last_over_time(htcondor_pool_cores[10m]))
          / (max by (pool) (quantile_over_time(0.75, htcondor_pool_cores[6h])) > 0) > 0.25
        and on (pool) time() - max by (pool) (last_over_time(htcondor_negotiator_last_cycle_timestamp_seconds[10m])) <= 900
      )
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: Pool {{ $labels.pool }} has lost {{ $value | humanizePercentage }} of its cores
      description: Quotas shrink with the pool, so groups may wait without counting as starved.
      command: poolwatch sql 'select pool, started_at, pool_cores from cycles order by started_at desc limit 60'
      runbook_url: docs/alerts.md#poolshrank
      page_url: '{{ with query `topk(1, max by (url) (last_over_time(poolwatch_web_info[10m])))` }}{{ . | first | label "url" }}/?pool={{ $labels.pool | urlquery }}{{ end }}'
  - alert: HoldSurge
    expr: |
      max by (pool) (
        sum by (pool) (last_over_time(htcondor_recent_holds{reason!="user"}[10m])) >= 50
        unless sum by (pool) (last_over_time(htcondor_recent_holds{reason!="user"}[10m]))
          < 5 * sum by (pool) (
            quantile_over_time(0.5, htcondor_recent_holds{reason!="user"}[1d] offset 15m)
          )
      )
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: '{{ $value | printf "%.0f" }} jobs were held within 15 minutes in pool {{ $labels.pool }}'
      description: Held jobs are no demand, so their groups do not count as starved.
      command: poolwatch sql hold_reasons --param since=$(date +%F)
      runbook_url: docs/alerts.md#holdsurge
      page_url: '{{ with query `topk(1, max by (url) (last_over_time(poolwatch_web_info[10m])))` }}{{ . | first | label "url" }}/?pool={{ $labels.pool | urlquery }}&only=held_jobs{{ end }}'
  - alert: SubmittersMisfiled
    expr: |
      max by (pool) (
        max by (pool) (last_over_time(htcondor_misfiled_submitters[10m])) > 0
      )
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: '{{ $value | printf "%.0f" }} submitter(s) miss their group in pool {{ $labels.pool }}, such as {{ with printf `topk by (pool) (1, htcondor_misfiled_submitter{pool=%[1]q})` $labels.pool | query }}{{ . | first | label "submitter" }}{{ else }}unknown{{ end }}'
      description: Their jobs do not get the quota of the group that they meant.
      command: poolwatch doctor --pool {{ $labels.pool | reReplaceAll "'" "'\"'\"'" | printf "'%s'" }}
      runbook_url: docs/alerts.md#submittersmisfiled
      page_url: '{{ with query `topk(1, max by (url) (last_over_time(poolwatch_web_info[10m])))` }}{{ . | first | label "url" }}/?pool={{ $labels.pool | urlquery }}&only=misfiled_submitter{{ end }}'
  - alert: ReservationBreached
    expr: |
      max by (pool, machines) (
        max by (pool, machines) (last_over_time(htcondor_reservation_breaches[10m])) > 0
      )
    for: 0m
    labels:
      severity: warning
    annotations:
      summary: '{{ $value | printf "%.0f" }} job(s) of others started on reserved {{ $labels.machines }} in pool {{ $labels.pool }}'
      description: Within the last day, these machines ran jobs that they are not meant for.
      command: poolwatch doctor --pool {{ $labels.pool | reReplaceAll "'" "'\"'\"'" | printf "'%s'" }}
      runbook_url: docs/alerts.md#reservationbreached
      page_url: '{{ with query `topk(1, max by (url) (last_over_time(poolwatch_web_info[10m])))` }}{{ . | first | label "url" }}/?pool={{ $labels.pool | urlquery }}&only=reserved_machine{{ end }}'
  - alert: NegotiatorSilent
    expr: |
      max by (pool) (
        time() - max by (pool) (last_over_time(htcondor_negotiator_last_cycle_timestamp_seconds[10m])) > 900
      )
    for: 2m
    labels:
      severity: critical
    annotations:
      summary: No negotiation cycle seen in pool {{ $labels.pool }} for {{ $value | humanizeDuration }}
      description: The negotiator has stopped, or its log no longer reaches poolwatch. Starvation alerts are off until it does.
      command: poolwatch sql 'select pool, max(ended_at) from cycles group by pool'
      runbook_url: docs/alerts.md#negotiatorsilent
      page_url: '{{ with query `topk(1, max by (url) (last_over_time(poolwatch_web_info[10m])))` }}{{ . | first | label "url" }}/?pool={{ $labels.pool | urlquery }}{{ end }}'
  - alert: NegotiatorNeverSeen
    expr: |
      max by (instance) (
        (htcondor_dag_script_failures_total unless on (pool) htcondor_negotiator_last_cycle_timestamp_seconds)
        or (up{job="poolwatch"} == 1 unless on () last_over_time(htcondor_negotiator_last_cycle_timestamp_seconds[1d]))
      )
    for: 30m
    labels:
      severity: warning
    annotations:
      summary: poolwatch at {{ $labels.instance }} has a pool with no negotiation cycle at all
      description: Without the NegotiatorLog, starvation cannot be seen.
      command: poolwatch doctor
      runbook_url: docs/alerts.md#negotiatorneverseen
  - alert: JobLogsSilent
    expr: |
      max by (pool) (
        htcondor_recent_matches > 0
        and on (pool) sum by (pool) (htcondor_recent_job_events) == 0
      )
    for: 20m
    labels:
      severity: warning
    annotations:
      summary: Pool {{ $labels.pool }} matches jobs, but no job events arrive
      description: The job logs no longer reach poolwatch, so holds and scripts go unseen.
      command: poolwatch sql 'select pool, schedd, max(time) from job_events group by all'
      runbook_url: docs/alerts.md#joblogssilent
      page_url: '{{ with query `topk(1, max by (url) (last_over_time(poolwatch_web_info[10m])))` }}{{ . | first | label "url" }}/?pool={{ $labels.pool | urlquery }}{{ end }}'
- name: poolwatch-daemons
  rules:
  - alert: ClaimsRefused
    expr: |
      max by (pool) (
        (htcondor_machine_claim_failures{cause="claim_refused"} or last_over_time(htcondor_machine_claim_failures{cause="claim_refused"}[10m]) and on (job, instance) up == 0) >= 10
      )
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: '{{ with printf `topk by (pool) (1, (htcondor_machine_claim_failures{cause="claim_refused", pool=%[1]q} or last_over_time(htcondor_machine_claim_failures{cause="claim_refused", pool=%[1]q}[10m]) and on (job, instance) up == 0))` $labels.pool | query }}{{ . | first | label "machine" }}{{ else }}unknown{{ end }} in pool {{ $labels.pool }} refused {{ $value | printf "%.0f" }} claims within 15 minutes'
      description: Jobs are matched to it and turned away. Other machines may do the same.
      command: poolwatch doctor --pool {{ $labels.pool | reReplaceAll "'" "'\"'\"'" | printf "'%s'" }}
      runbook_url: docs/alerts.md#claimsrefused
      page_url: '{{ with query `topk(1, max by (url) (last_over_time(poolwatch_web_info[10m])))` }}{{ . | first | label "url" }}/?pool={{ $labels.pool | urlquery }}&only=claim_refused{{ end }}'
  - alert: MachineUnreachable
    expr: |
      max by (pool) (
        (htcondor_machine_claim_failures{cause="machine_unreachable"} or last_over_time(htcondor_machine_claim_failures{cause="machine_unreachable"}[10m]) and on (job, instance) up == 0) >= 3
      )
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: '{{ with printf `topk by (pool) (1, (htcondor_machine_claim_failures{cause="machine_unreachable", pool=%[1]q} or last_over_time(htcondor_machine_claim_failures{cause="machine_unreachable", pool=%[1]q}[10m]) and on (job, instance) up == 0))` $labels.pool | query }}{{ . | first | label "machine" }}{{ else }}unknown{{ end }} in pool {{ $labels.pool }} did not answer {{ $value | printf "%.0f" }} claims within 15 minutes'
      description: Jobs are matched to it in vain. Other machines may be unreachable too.
      command: poolwatch doctor --pool {{ $labels.pool | reReplaceAll "'" "'\"'\"'" | printf "'%s'" }}
      runbook_url: docs/alerts.md#machineunreachable
      page_url: '{{ with query `topk(1, max by (url) (last_over_time(poolwatch_web_info[10m])))` }}{{ . | first | label "url" }}/?pool={{ $labels.pool | urlquery }}&only=unreachable_machine{{ end }}'
  - alert: DaemonKeepsCrashing
    expr: |
      max by (pool, daemon) (
        (htcondor_daemon_crashes or last_over_time(htcondor_daemon_crashes[10m]) and on (job, instance) up == 0) >= 3
      )
    for: 0m
    labels:
      severity: warning
    annotations:
      summary: The {{ $labels.daemon }} on {{ with printf `topk by (pool, daemon) (1, htcondor_daemon_crashes{pool=%[1]q, daemon=%[2]q})` $labels.pool $labels.daemon | query }}{{ . | first | label "host" }}{{ else }}unknown{{ end }} in pool {{ $labels.pool }} crashed {{ $value | printf "%.0f" }} times within an hour
      description: The master waits longer before each new start.
      command: poolwatch sql 'from outages where crashed order by started_at desc limit 20'
      runbook_url: docs/alerts.md#daemonkeepscrashing
      page_url: '{{ with query `topk(1, max by (url) (last_over_time(poolwatch_web_info[10m])))` }}{{ . | first | label "url" }}/?pool={{ $labels.pool | urlquery }}&only=daemon_outage{{ end }}'
  - alert: CensusFailing
    expr: |
      max by (pool, daemon) (
        (htcondor_census_failing or last_over_time(htcondor_census_failing[10m]) and on (job, instance) up == 0) == 1
      )
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: The census of pool {{ $labels.pool }} gets no answer from {{ $labels.daemon }}
      description: Meanwhile the causes of waiting rest on the logs alone.
      command: poolwatch sql 'from gaps order by started_at desc limit 20'
      runbook_url: docs/alerts.md#censusfailing
      page_url: '{{ with query `topk(1, max by (url) (last_over_time(poolwatch_web_info[10m])))` }}{{ . | first | label "url" }}/?pool={{ $labels.pool | urlquery }}&only=gap{{ end }}'
- name: poolwatch-pipeline
  rules:
  - alert: PoolwatchDown
    expr: |
      max by (instance) (
        up{job="poolwatch"} == 0
      )
    for: 5m
    labels:
      severity: critical
    annotations:
      summary: poolwatch at {{ $labels.instance }} is down
      description: What it watches goes unseen, and logs that rotate away meanwhile are lost.
      command: poolwatch sql 'select pool, max(time) from events group by pool'
      runbook_url: docs/alerts.md#poolwatchdown
  - alert: PoolwatchNotScraped
    expr: |
      max by (job) (
        absent(up{job="poolwatch"})
      )
    for: 5m
    labels:
      severity: critical
    annotations:
      summary: Prometheus has no poolwatch target
      description: No other alert can fire until the job named poolwatch is scraped.
      command: poolwatch metrics
      runbook_url: docs/alerts.md#poolwatchnotscraped
  - alert: PoolwatchUnhealthy
    expr: |
      max by (instance) (
        poolwatch_healthy == 0 unless on (job, instance) poolwatch_broker_up == 0
      )
    for: 5m
    labels:
      severity: critical
    annotations:
      summary: poolwatch at {{ $labels.instance }} answers, but is stuck or has lost a file of its own
      description: Read its /health before you restart it.
      command: poolwatch sql 'select pool, max(time) from events group by pool'
      runbook_url: docs/alerts.md#poolwatchunhealthy
  - alert: PoolwatchBrokerUnreachable
    expr: |
      max by (instance) (
        poolwatch_broker_up == 0
      )
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: poolwatch at {{ $labels.instance }} cannot reach Kafka
      description: It waits, and catches up if the broker returns before the logs rotate away.
      command: poolwatch sql 'select pool, max(time) from events group by pool'
      runbook_url: docs/alerts.md#poolwatchbrokerunreachable
  - alert: PoolwatchShipperSilent
    expr: |
      max by (pool, host) (
        time() - poolwatch_shipper_last_seen_timestamp_seconds > 300
        unless on (job, instance) poolwatch_broker_up == 0
      )
    for: 5m
    labels:
      severity: critical
    annotations:
      summary: The shipper on {{ $labels.host }} in pool {{ $labels.pool }} has been silent for {{ $value | humanizeDuration }}
      description: That host's logs no longer arrive, and those that rotate away are lost.
      command: poolwatch sql 'select pool, max(time) from events group by pool'
      runbook_url: docs/alerts.md#poolwatchshippersilent
  - alert: PoolwatchBehind
    expr: |
      max by (instance) (
        sum by (instance) (poolwatch_bytes_behind) > 1e6
      )
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: poolwatch at {{ $labels.instance }} is {{ $value | humanize }}B behind its logs
      description: Alerts and dashboards run late, and logs may rotate away unread.
      command: poolwatch sql 'select pool, max(time) from events group by pool'
      runbook_url: docs/alerts.md#poolwatchbehind
  - alert: PoolwatchConsumerBehind
    expr: |
      max by (instance) (
        sum by (instance) (poolwatch_consumer_lag_messages) > 1000
      )
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: poolwatch at {{ $labels.instance }} is {{ $value | printf "%.0f" }} messages behind Kafka
      description: Alerts and dashboards run late, and messages may expire unread.
      command: poolwatch sql 'select pool, max(time) from events group by pool'
      runbook_url: docs/alerts.md#poolwatchconsumerbehind
  - alert: PoolwatchLosingData
    expr: |
      max by (instance) (
        poolwatch_stored_gaps - min_over_time(poolwatch_stored_gaps[1h]) > 0
        or increase(poolwatch_gaps_total[1h]) > 0
        or (poolwatch_gaps_total > 0 unless last_over_time(poolwatch_gaps_total[10m] offset 1h))
      )
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: poolwatch at {{ $labels.instance }} lost {{ $value | printf "%.0f" }} stretch(es) of log
      description: Reports for that time will be incomplete.
      command: poolwatch sql 'from gaps order by ended_at desc limit 20'
      runbook_url: docs/alerts.md#poolwatchlosingdata
      page_url: '{{ with query `topk(1, max by (url) (last_over_time(poolwatch_web_info[10m])))` }}{{ . | first | label "url" }}/?only=gap{{ end }}'
  - alert: PoolwatchUnreadableRecords
    expr: |
      max by (instance) (
        poolwatch_stored_unparsed - min_over_time(poolwatch_stored_unparsed[1h]) > 0
        or increase(poolwatch_unparsed_records_total[1h]) > 0
        or (poolwatch_unparsed_records_total > 0 unless last_over_time(poolwatch_unparsed_records_total[10m] offset 1h))
      )
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: poolwatch at {{ $labels.instance }} could not parse {{ $value | printf "%.0f" }} record(s)
      description: They are kept with the reason, and count in no figure.
      command: poolwatch sql 'from unparsed order by time desc limit 20'
      runbook_url: docs/alerts.md#poolwatchunreadablerecords
  - alert: PoolwatchUnreadableDags
    expr: |
      max by (instance) (
        poolwatch_unreadable_dags > 0 or poolwatch_stored_unreadable_dags > 0
      )
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: poolwatch at {{ $labels.instance }} cannot read {{ $value | printf "%.0f" }} DAG(s)
      description: Their failed POST scripts raise no alert.
      command: poolwatch sql 'from unreadable_dags'
      runbook_url: docs/alerts.md#poolwatchunreadabledags
      page_url: '{{ with query `topk(1, max by (url) (last_over_time(poolwatch_web_info[10m])))` }}{{ . | first | label "url" }}/?only=unreadable_dag{{ end }}'
  - alert: PoolwatchUnreadableFiles
    expr: |
      max by (instance) (
        poolwatch_unreadable_files > 0
      )
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: poolwatch at {{ $labels.instance }} cannot read {{ $value | printf "%.0f" }} file(s) or folder(s)
      description: Its log names each of them.
      command: poolwatch doctor
      runbook_url: docs/alerts.md#poolwatchunreadablefiles
  - alert: PoolwatchCannotArchive
    expr: |
      max by (instance) (
        poolwatch_archive_failing > 0
      )
    for: 90m
    labels:
      severity: warning
    annotations:
      summary: poolwatch at {{ $labels.instance }} cannot archive old events
      description: Nothing is lost, but the database keeps growing. Its log has the cause.
      command: poolwatch sql 'from archive_files'
      runbook_url: docs/alerts.md#poolwatchcannotarchive
