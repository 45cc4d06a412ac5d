# For `promtool test rules`. Samples are a minute apart, and the clock starts at 0.
rule_files: [../../deploy/prometheus/poolwatch.rules.yml]
evaluation_interval: 1m

tests:
  - name: a group warns at 30 minutes, through a good cycle and a new cause, until it is fed
    interval: 1m
    input_series:
      - &cycles {series: 'htcondor_negotiator_last_cycle_timestamp_seconds{pool="p"}', values: 0+60x120}
      - {series: 'htcondor_group_starvation_seconds{pool="p", group="cms"}', values: 0+60x39 0 2460+60x18 0x20}
      - {series: 'htcondor_group_episode_seconds{pool="p", group="cms"}', values: 0+60x39 2340 2460+60x18 3540 3540 0x18}
      - {series: 'htcondor_group_starvation_cause{pool="p", group="cms", cause="no_match"}', values: 1x34 0x45}
      - {series: 'htcondor_group_starvation_cause{pool="p", group="cms", cause="pool_full"}', values: 0x34 1x4 0 1x18 0x20}
      - {series: 'htcondor_group_starvation_seconds{pool="p", group="idle"}', values: 0x80}
      - &web {series: 'poolwatch_web_info{url="https://pool.example.org/pw"}', values: 1x80}
    alert_rule_test:
      - {eval_time: 29m, alertname: GroupStarved}
      - eval_time: 30m
        alertname: GroupStarved
        exp_alerts:
          - exp_labels: &cms {severity: warning, pool: p, group: cms}
            exp_annotations:
              summary: "cms in pool p has starved for 30m 0s: no_match"
              description: It has idle jobs, and gets well under its share of the pool.
              command: poolwatch explain group 'cms' --pool 'p'
              runbook_url: docs/alerts.md#groupstarved
              page_url: https://pool.example.org/pw/groups/cms?pool=p
      - eval_time: 40m
        alertname: GroupStarved
        exp_alerts:
          - exp_labels: *cms
            exp_annotations:
              summary: "cms in pool p has starved for 39m 0s: pool_full"
              description: It has idle jobs, and gets well under its share of the pool.
              command: poolwatch explain group 'cms' --pool 'p'
              runbook_url: docs/alerts.md#groupstarved
              page_url: https://pool.example.org/pw/groups/cms?pool=p
      - {eval_time: 62m, alertname: GroupStarved}
    promql_expr_test:
      # One alert, which fired at each evaluation from minute 30 to 61.
      - eval_time: 80m
        expr: count_over_time(ALERTS{pool="p"}[2h])
        exp_samples:
          - {labels: '{alertname="GroupStarved", alertstate="firing", severity="warning", pool="p", group="cms"}', value: 32}

  - name: the plain starvation metric is enough, and pools stay apart when one goes silent
    interval: 1m
    input_series:
      - *cycles
      - {series: 'htcondor_group_starvation_seconds{pool="p", group="cms"}', values: 1800+60x9 0 0 2520+60x17 0x30}
      - {series: 'htcondor_negotiator_last_cycle_timestamp_seconds{pool="q"}', values: 0+60x5 300x55}
      - {series: 'htcondor_group_starvation_seconds{pool="q", group="cms"}', values: 7200x60}
    alert_rule_test:
      - {eval_time: 22m, alertname: NegotiatorSilent}
      - eval_time: 23m
        alertname: NegotiatorSilent
        exp_alerts:
          - exp_labels: {severity: critical, pool: q}
            exp_annotations:
              summary: No negotiation cycle seen in pool q for 18m 0s
              description: The negotiator has stopped, or its log no longer reaches poolwatch. Starvation alerts are off until it does.
              command: poolwatch sql 'select pool, max(ended_at) from cycles group by pool'
              runbook_url: docs/alerts.md#negotiatorsilent
              page_url: ""
      - {eval_time: 41m, alertname: GroupStarved}
    promql_expr_test:
      - eval_time: 35m
        expr: sum by (pool) (count_over_time(ALERTS{alertname="GroupStarved"}[1h]))
        exp_samples: [{labels: '{pool="p"}', value: 36}, {labels: '{pool="q"}', value: 21}]

  - name: a page rides out a good cycle, a new cause and a restart of poolwatch
    interval: 1m
    input_series:
      - {series: 'htcondor_negotiator_last_cycle_timestamp_seconds{pool="p"}', values: 0+60x79 stale _ 4920+60x40}
      - {series: 'poolwatch_paging_starvation_seconds{pool="p", group="cms"}', values: 3600x79 stale _ 3600x40}
      - {series: 'poolwatch_paging_deficit_cores{pool="p", group="cms"}', values: 50x79 stale _ 50x40}
      - {series: 'htcondor_group_starvation_seconds{pool="p", group="cms"}', values: 0+60x69 0 4260+60x8 stale _ 4920+60x40}
      - {series: 'htcondor_group_quota_cores{pool="p", group="cms"}', values: 100x79 stale _ 100x40}
      - {series: 'htcondor_group_demand_cores{pool="p", group="cms"}', values: 500x79 stale _ 500x40}
      - {series: 'htcondor_group_used_cores{pool="p", group="cms"}', values: 10x69 100 10x8 stale _ 10x40}
      - {series: 'htcondor_group_starvation_cause{pool="p", group="cms", cause="pool_full"}', values: 1x69 0x9 stale _ 0x40}
      - {series: 'htcondor_group_starvation_cause{pool="p", group="cms", cause="capped"}', values: 0x70 1x8 stale _ 1x40}
    alert_rule_test:
      - {eval_time: 59m, alertname: GroupStarvedPastLimit}
      - eval_time: 60m
        alertname: GroupStarvedPastLimit
        exp_alerts:
          - exp_labels: {severity: critical, pool: p, group: cms}
            exp_annotations:
              summary: "cms in pool p has starved for 1h 0m 0s, with no relief: pool_full"
              description: It is past the time and deficit set for it, and the deficit is not shrinking.
              command: poolwatch explain group 'cms' --pool 'p'
              runbook_url: docs/alerts.md#groupstarvedpastlimit
              page_url: ""
    promql_expr_test:
      - eval_time: 120m
        expr: sum by (alertname) (count_over_time(ALERTS{pool="p"}[3h]))
        exp_samples:
          - {labels: '{alertname="GroupStarved"}', value: 91}
          - {labels: '{alertname="GroupStarvedPastLimit"}', value: 61}

  - name: the first failed POST script ever alerts, until it is mended, and names stay text
    interval: 1m
    input_series:
      - series: htcondor_dag_script_last_failure_timestamp_seconds{pool="p", schedd="ap1", script="post", owner="ana", dag="/home/ana/it's \"$(x)\".dag", node="first"}
        values: _x5 300x14 stale
      - series: htcondor_dag_script_last_failure_timestamp_seconds{pool="p", schedd="ap1", script="pre", owner="bo", dag="/b.dag", node="n"}
        values: 0x30
      - *web
      # Failures that will be retried move only the counter.
      - {series: 'htcondor_dag_script_failures_total{pool="p", schedd="ap1", script="post"}', values: 0+1x30}
    alert_rule_test:
      - {eval_time: 5m, alertname: PostScriptFailed}
      - eval_time: 6m
        alertname: PostScriptFailed
        exp_alerts:
          - exp_labels: {severity: warning, pool: p, schedd: ap1, owner: ana, dag: /home/ana/it's "$(x)".dag}
            exp_annotations:
              summary: POST script failed in ana's it's "$(x)".dag, node first
              description: No retry is left in /home/ana/it's "$(x)".dag on ap1. Other nodes may have failed too.
              command: poolwatch explain dag '/home/ana/it'"'"'s "$(x)".dag' --pool 'p' --schedd 'ap1'
              runbook_url: docs/alerts.md#postscriptfailed
              page_url: https://pool.example.org/pw/dags?dag=%2Fhome%2Fana%2Fit%27s+%22%24%28x%29%22.dag&pool=p&schedd=ap1
      - {eval_time: 20m, alertname: PostScriptFailed}

  - name: a DAG's alert is not restarted by its other nodes, or by a restart of poolwatch
    interval: 1m
    input_series:
      - {series: 'up{job="poolwatch", instance="i"}', values: 1x9 0 0 1x10}
      - series: htcondor_dag_script_last_failure_timestamp_seconds{job="poolwatch", instance="i", pool="p", schedd="s", script="post", owner="ana", dag="/a.dag", node="a"}
        values: 0x4 stale
      - series: htcondor_dag_script_last_failure_timestamp_seconds{job="poolwatch", instance="i", pool="p", schedd="s", script="post", owner="ana", dag="/a.dag", node="b"}
        values: _x5 300x4 stale _ 300x10
    promql_expr_test:
      - eval_time: 20m
        expr: sum by (alertname) (count_over_time(ALERTS{alertstate="firing"}[1h]))
        exp_samples: [{labels: '{alertname="PostScriptFailed"}', value: 20}]

  - name: three owners of one pool page if they fail within half an hour
    interval: 1m
    input_series:
      - {series: 'htcondor_dag_script_last_failure_timestamp_seconds{pool="p", script="post", owner="ana", dag="a"}', values: 0x80}
      - {series: 'htcondor_dag_script_last_failure_timestamp_seconds{pool="p", script="post", owner="bo", dag="b1"}', values: _x35 2100x45}
      - {series: 'htcondor_dag_script_last_failure_timestamp_seconds{pool="p", script="post", owner="bo", dag="b2"}', values: _x35 2100x45}
      - {series: 'htcondor_dag_script_last_failure_timestamp_seconds{pool="p", script="post", owner="cy", dag="c"}', values: _x35 2100x45}
      - {series: 'htcondor_dag_script_last_failure_timestamp_seconds{pool="q", script="post", owner="di", dag="d"}', values: _x35 2100x45}
      - {series: 'htcondor_dag_script_last_failure_timestamp_seconds{pool="p", script="pre", owner="ed", dag="e"}', values: _x35 2100x45}
      - {series: 'htcondor_dag_script_last_failure_timestamp_seconds{pool="p", script="post", owner="flo", dag="f"}', values: _x45 2700x35}
    alert_rule_test:
      - {eval_time: 44m, alertname: PostScriptsFailingAcrossOwners}
      - eval_time: 46m
        alertname: PostScriptsFailingAcrossOwners
        exp_alerts:
          - exp_labels: {severity: critical, pool: p}
            exp_annotations:
              summary: POST scripts of 3 owners failed within 30 minutes in pool p
              description: That points at something they share, such as storage or the access point.
              command: poolwatch sql 'from failed_nodes order by failed_at desc limit 50'
              runbook_url: docs/alerts.md#postscriptsfailingacrossowners
              page_url: ""
      - {eval_time: 66m, alertname: PostScriptsFailingAcrossOwners}

  - name: a pool shrinks, but not by wobbling, by a short dip or after a short burst
    interval: 1m
    input_series:
      - *cycles
      - {series: 'htcondor_pool_cores{pool="p"}', values: 1000x29 3000x4 1000x9 800x14 100x4 1000x14 600x19 0x10}
    alert_rule_test:
      - {eval_time: 50m, alertname: PoolShrank}
      - {eval_time: 89m, alertname: PoolShrank}
      - eval_time: 90m
        alertname: PoolShrank
        exp_alerts:
          - exp_labels: {severity: warning, pool: p}
            exp_annotations:
              summary: Pool p has lost 40% of its cores
              description: Quotas shrink with the pool, so groups may wait without counting as starved.
              command: poolwatch sql 'select pool, started_at, pool_cores from cycles order by started_at desc limit 60'
              runbook_url: docs/alerts.md#poolshrank
              page_url: ""
      - eval_time: 105m
        alertname: PoolShrank
        exp_alerts:
          - exp_labels: {severity: warning, pool: p}
            exp_annotations:
              summary: Pool p has lost 100% of its cores
              description: Quotas shrink with the pool, so groups may wait without counting as starved.
              command: poolwatch sql 'select pool, started_at, pool_cores from cycles order by started_at desc limit 60'
              runbook_url: docs/alerts.md#poolshrank
              page_url: ""

  - name: holds surge, unless they are few, usual there, or asked for
    interval: 1m
    input_series:
      - {series: 'htcondor_recent_holds{pool="p", schedd="a", reason="transfer"}', values: 0x29 40x14 0x10}
      - {series: 'htcondor_recent_holds{pool="p", schedd="b", reason="start"}', values: 0x29 30x14 0x10}
      - {series: 'htcondor_recent_holds{pool="few", schedd="a", reason="start"}', values: 0x29 49x25}
      - {series: 'htcondor_recent_holds{pool="usual", schedd="a", reason="policy"}', values: 100x29 300x25}
      - {series: 'htcondor_recent_holds{pool="asked", schedd="a", reason="user"}', values: 0x29 5000x25}
    alert_rule_test:
      - eval_time: 35m
        alertname: HoldSurge
        exp_alerts:
          - exp_labels: {severity: warning, pool: p}
            exp_annotations:
              summary: 70 jobs were held within 15 minutes in pool p
              description: Held jobs are no demand, so their groups do not count as starved.
              command: poolwatch sql hold_reasons --param since=$(date +%F)
              runbook_url: docs/alerts.md#holdsurge
              page_url: ""
      - {eval_time: 45m, alertname: HoldSurge}

  - name: claims keep failing on one machine, and not once on each of many
    interval: 1m
    input_series:
      - {series: 'htcondor_machine_claim_failures{pool="p", cause="claim_refused", machine="wn01"}', values: _x10 15x10 stale}
      - {series: 'htcondor_machine_claim_failures{pool="p", cause="claim_refused", machine="wn03"}', values: _x10 11x10 stale}
      - {series: 'htcondor_machine_claim_failures{pool="p", cause="machine_unreachable", machine="wn02"}', values: _x10 3x10 stale}
      - {series: 'htcondor_machine_claim_failures{pool="few", cause="claim_refused", machine="wn01"}', values: 9x30}
      - {series: 'htcondor_machine_claim_failures{pool="few", cause="claim_refused", machine="wn02"}', values: 9x30}
      - {series: 'htcondor_machine_claim_failures{pool="few", cause="machine_unreachable", machine="wn02"}', values: 2x30}
    alert_rule_test:
      - {eval_time: 14m, alertname: ClaimsRefused}
      - eval_time: 15m
        alertname: ClaimsRefused
        exp_alerts:
          - exp_labels: {severity: warning, pool: p}
            exp_annotations:
              summary: wn01 in pool p refused 15 claims within 15 minutes
              description: Jobs are matched to it and turned away. Other machines may do the same.
              command: poolwatch doctor --pool 'p'
              runbook_url: docs/alerts.md#claimsrefused
              page_url: ""
      - {eval_time: 22m, alertname: ClaimsRefused}
      - {eval_time: 14m, alertname: MachineUnreachable}
      - eval_time: 15m
        alertname: MachineUnreachable
        exp_alerts:
          - exp_labels: {severity: warning, pool: p}
            exp_annotations:
              summary: wn02 in pool p did not answer 3 claims within 15 minutes
              description: Jobs are matched to it in vain. Other machines may be unreachable too.
              command: poolwatch doctor --pool 'p'
              runbook_url: docs/alerts.md#machineunreachable
              page_url: ""

  - name: a daemon keeps crashing on one host, and not once on each of many
    interval: 1m
    input_series:
      - {series: 'htcondor_daemon_crashes{pool="p", daemon="schedd", host="ap1"}', values: 1x4 2x4 3x5}
      - {series: 'htcondor_daemon_crashes{pool="p", daemon="startd", host="wn01"}', values: 2x15}
      - {series: 'htcondor_daemon_crashes{pool="p", daemon="startd", host="wn02"}', values: 2x15}
    alert_rule_test:
      - {eval_time: 9m, alertname: DaemonKeepsCrashing}
      - eval_time: 10m
        alertname: DaemonKeepsCrashing
        exp_alerts:
          - exp_labels: {severity: warning, pool: p, daemon: schedd}
            exp_annotations:
              summary: The schedd on ap1 in pool p crashed 3 times within an hour
              description: The master waits longer before each new start.
              command: poolwatch sql 'from outages where crashed order by started_at desc limit 20'
              runbook_url: docs/alerts.md#daemonkeepscrashing
              page_url: ""

  - name: a failing census and a starved user
    interval: 1m
    input_series:
      - {series: 'htcondor_census_failing{pool="p", daemon="ap1"}', values: 0x4 1x30}
      - {series: 'htcondor_census_failing{pool="p", daemon="collector"}', values: 0x4 1x10 0x20}
      - {series: 'htcondor_submitter_starvation_seconds{pool="p", submitter="ana"}', values: 0+60x35}
      - {series: 'htcondor_submitter_starvation_cause{pool="p", submitter="ana", cause="gpus_full"}', values: 1x35}
    alert_rule_test:
      - {eval_time: 19m, alertname: CensusFailing}
      - eval_time: 21m
        alertname: CensusFailing
        exp_alerts:
          - exp_labels: {severity: warning, pool: p, daemon: ap1}
            exp_annotations:
              summary: The census of pool p gets no answer from ap1
              description: Meanwhile the causes of waiting rest on the logs alone.
              command: poolwatch sql 'from gaps order by started_at desc limit 20'
              runbook_url: docs/alerts.md#censusfailing
              page_url: ""
      - {eval_time: 29m, alertname: UserStarved}
      - eval_time: 30m
        alertname: UserStarved
        exp_alerts:
          - exp_labels: {severity: warning, pool: p, submitter: ana}
            exp_annotations:
              summary: "ana in pool p has starved for 30m 0s: gpus_full"
              description: They have idle jobs that would fit, and get well under their share.
              command: poolwatch explain user 'ana' --pool 'p'
              runbook_url: docs/alerts.md#userstarved
              page_url: ""

  - name: misfiled submitters and a breached reservation
    interval: 1m
    input_series:
      - {series: 'htcondor_misfiled_submitters{pool="p"}', values: 0x9 1x10}
      - {series: 'htcondor_misfiled_submitter{pool="p", submitter="cms@example.org", meant_group="cms"}', values: _x10 1x10}
      - {series: 'htcondor_reservation_breaches{pool="p", machines="gpu*"}', values: 0x9 4x10}
    alert_rule_test:
      - {eval_time: 9m, alertname: SubmittersMisfiled}
      - eval_time: 15m
        alertname: SubmittersMisfiled
        exp_alerts:
          - exp_labels: {severity: warning, pool: p}
            exp_annotations:
              summary: 1 submitter(s) miss their group in pool p, such as cms@example.org
              description: Their jobs do not get the quota of the group that they meant.
              command: poolwatch doctor --pool 'p'
              runbook_url: docs/alerts.md#submittersmisfiled
              page_url: ""
      - {eval_time: 9m, alertname: ReservationBreached}
      - eval_time: 10m
        alertname: ReservationBreached
        exp_alerts:
          - exp_labels: {severity: warning, pool: p, machines: gpu*}
            exp_annotations:
              summary: 4 job(s) of others started on reserved gpu* in pool p
              description: Within the last day, these machines ran jobs that they are not meant for.
              command: poolwatch doctor --pool 'p'
              runbook_url: docs/alerts.md#reservationbreached
              page_url: ""

  - name: a pool has schedds, and its negotiator's log comes late
    interval: 1m
    input_series:
      - *cycles
      - {series: 'htcondor_dag_script_failures_total{instance="db:9818", pool="q", script="post"}', values: 0x50}
      - {series: 'htcondor_negotiator_last_cycle_timestamp_seconds{pool="q"}', values: _x40 2400+60x10}
    alert_rule_test:
      - eval_time: 30m
        alertname: NegotiatorNeverSeen
        exp_alerts: &never_seen
          - exp_labels: {severity: warning, instance: "db:9818"}
            exp_annotations:
              summary: poolwatch at db:9818 has a pool with no negotiation cycle at all
              description: Without the NegotiatorLog, starvation cannot be seen.
              command: poolwatch doctor
              runbook_url: docs/alerts.md#negotiatorneverseen
      - {eval_time: 40m, alertname: NegotiatorNeverSeen}

  - name: a consumer to which nothing was ever shipped is not a healthy pool
    interval: 1m
    input_series:
      - {series: 'up{job="poolwatch", instance="db:9818"}', values: 1x30}
    alert_rule_test:
      - {eval_time: 30m, alertname: NegotiatorNeverSeen, exp_alerts: *never_seen}

  - name: the access point's shipper dies unscraped, which an idle pool does not resemble
    interval: 1m
    input_series:
      - {series: 'htcondor_recent_matches{pool="p"}', values: 20x40}
      - {series: 'htcondor_recent_job_events{pool="p", schedd="a", event="started"}', values: 20x9 0x30}
      - {series: 'htcondor_recent_matches{pool="idle"}', values: 0x40}
      - {series: 'htcondor_recent_job_events{pool="idle", schedd="a", event="started"}', values: 0x40}
    alert_rule_test:
      - {eval_time: 29m, alertname: JobLogsSilent}
      - eval_time: 30m
        alertname: JobLogsSilent
        exp_alerts:
          - exp_labels: {severity: warning, pool: p}
            exp_annotations:
              summary: Pool p matches jobs, but no job events arrive
              description: The job logs no longer reach poolwatch, so holds and scripts go unseen.
              command: poolwatch sql 'select pool, schedd, max(time) from job_events group by all'
              runbook_url: docs/alerts.md#joblogssilent
              page_url: ""

  - name: a shipper restarts, then dies, then every target is dropped
    interval: 1m
    input_series:
      - {series: 'up{job="poolwatch", instance="db:9818"}', values: 1x19 stale}
      - {series: 'up{job="poolwatch", instance="ap1:9819"}', values: 1 0x3 1x4 0x9 stale}
      - {series: 'up{job="node", instance="ap1:9100"}', values: 0x30}
    alert_rule_test:
      - {eval_time: 4m, alertname: PoolwatchDown}
      - eval_time: 15m
        alertname: PoolwatchDown
        exp_alerts:
          - exp_labels: {severity: critical, instance: "ap1:9819"}
            exp_annotations:
              summary: poolwatch at ap1:9819 is down
              description: What it watches goes unseen, and logs that rotate away meanwhile are lost.
              command: &latest_events poolwatch sql 'select pool, max(time) from events group by pool'
              runbook_url: docs/alerts.md#poolwatchdown
      - {eval_time: 19m, alertname: PoolwatchNotScraped}
      - eval_time: 25m
        alertname: PoolwatchNotScraped
        exp_alerts:
          - exp_labels: {severity: critical, job: poolwatch}
            exp_annotations:
              summary: Prometheus has no poolwatch target
              description: No other alert can fire until the job named poolwatch is scraped.
              command: poolwatch metrics
              runbook_url: docs/alerts.md#poolwatchnotscraped

  - name: a service is unhealthy, and another only waits for its broker
    interval: 1m
    input_series:
      - {series: 'poolwatch_healthy{instance="i"}', values: 1x3 0x10}
      - {series: 'poolwatch_healthy{instance="j"}', values: 1x3 0x10}
      - {series: 'poolwatch_broker_up{instance="j"}', values: 1x3 0x10}
    alert_rule_test:
      - {eval_time: 8m, alertname: PoolwatchUnhealthy}
      - eval_time: 9m
        alertname: PoolwatchUnhealthy
        exp_alerts:
          - exp_labels: {severity: critical, instance: i}
            exp_annotations:
              summary: poolwatch at i answers, but is stuck or has lost a file of its own
              description: Read its /health before you restart it.
              command: *latest_events
              runbook_url: docs/alerts.md#poolwatchunhealthy

  - name: one shipper of two dies, and elsewhere the broker silences all
    interval: 1m
    input_series:
      - {series: 'poolwatch_shipper_last_seen_timestamp_seconds{instance="i", pool="p", host="ap1"}', values: 0+60x20}
      - {series: 'poolwatch_shipper_last_seen_timestamp_seconds{instance="i", pool="p", host="ap2"}', values: 0x20}
      - {series: 'poolwatch_shipper_last_seen_timestamp_seconds{instance="j", pool="q", host="ap3"}', values: 0x20}
      - {series: 'poolwatch_broker_up{instance="i"}', values: 1x20}
      - {series: 'poolwatch_broker_up{instance="j"}', values: 0x20}
    alert_rule_test:
      - {eval_time: 10m, alertname: PoolwatchShipperSilent}
      - eval_time: 11m
        alertname: PoolwatchShipperSilent
        exp_alerts:
          - exp_labels: {severity: critical, pool: p, host: ap2}
            exp_annotations:
              summary: The shipper on ap2 in pool p has been silent for 11m 0s
              description: That host's logs no longer arrive, and those that rotate away are lost.
              command: *latest_events
              runbook_url: docs/alerts.md#poolwatchshippersilent

  - name: poolwatch falls behind for a moment, and then for good
    interval: 1m
    input_series:
      - {series: 'poolwatch_broker_up{instance="i"}', values: 0x3 1x5 0x20}
      - {series: 'poolwatch_bytes_behind{instance="i", source="/a"}', values: 9000000x5 200x3 5000000x20}
      - {series: 'poolwatch_consumer_lag_messages{instance="i", topic="t"}', values: 9000x5 20x3 5000x20}
    alert_rule_test:
      - {eval_time: 14m, alertname: PoolwatchBrokerUnreachable}
      - {eval_time: 24m, alertname: PoolwatchBehind}
      - {eval_time: 24m, alertname: PoolwatchConsumerBehind}
      - eval_time: 15m
        alertname: PoolwatchBrokerUnreachable
        exp_alerts:
          - exp_labels: &i {severity: warning, instance: i}
            exp_annotations:
              summary: poolwatch at i cannot reach Kafka
              description: It waits, and catches up if the broker returns before the logs rotate away.
              command: *latest_events
              runbook_url: docs/alerts.md#poolwatchbrokerunreachable
      - eval_time: 25m
        alertname: PoolwatchBehind
        exp_alerts:
          - exp_labels: *i
            exp_annotations:
              summary: poolwatch at i is 5MB behind its logs
              description: Alerts and dashboards run late, and logs may rotate away unread.
              command: *latest_events
              runbook_url: docs/alerts.md#poolwatchbehind
      - eval_time: 25m
        alertname: PoolwatchConsumerBehind
        exp_alerts:
          - exp_labels: *i
            exp_annotations:
              summary: poolwatch at i is 5000 messages behind Kafka
              description: Alerts and dashboards run late, and messages may expire unread.
              command: *latest_events
              runbook_url: docs/alerts.md#poolwatchconsumerbehind

  - name: new losses alert for an hour, and old ones do not
    interval: 1m
    input_series:
      - {series: 'poolwatch_stored_gaps{instance="i"}', values: 7x9 9x70}
      - {series: 'poolwatch_stored_unparsed{instance="i"}', values: 7x9 10x70}
      - {series: 'poolwatch_stored_unreadable_dags{instance="i"}', values: 0x9 1x60 0x9}
    alert_rule_test:
      - {eval_time: 9m, alertname: PoolwatchLosingData}
      - eval_time: 15m
        alertname: PoolwatchLosingData
        exp_alerts: &two_gaps
          - exp_labels: *i
            exp_annotations:
              summary: poolwatch at i lost 2 stretch(es) of log
              description: Reports for that time will be incomplete.
              command: poolwatch sql 'from gaps order by ended_at desc limit 20'
              runbook_url: docs/alerts.md#poolwatchlosingdata
              page_url: ""
      - {eval_time: 71m, alertname: PoolwatchLosingData}
      - {eval_time: 9m, alertname: PoolwatchUnreadableRecords}
      - eval_time: 15m
        alertname: PoolwatchUnreadableRecords
        exp_alerts:
          - exp_labels: *i
            exp_annotations:
              summary: poolwatch at i could not parse 3 record(s)
              description: They are kept with the reason, and count in no figure.
              command: poolwatch sql 'from unparsed order by time desc limit 20'
              runbook_url: docs/alerts.md#poolwatchunreadablerecords
      - eval_time: 20m
        alertname: PoolwatchUnreadableDags
        exp_alerts: &one_dag
          - exp_labels: *i
            exp_annotations:
              summary: poolwatch at i cannot read 1 DAG(s)
              description: Their failed POST scripts raise no alert.
              command: poolwatch sql 'from unreadable_dags'
              runbook_url: docs/alerts.md#poolwatchunreadabledags
              page_url: ""
      - {eval_time: 71m, alertname: PoolwatchUnreadableDags}

  - name: a loss is found after a long outage, before the first scrape
    interval: 1m
    input_series:
      - {series: 'poolwatch_gaps_total{instance="i"}', values: 0x4 stale _x80 2x65}
    alert_rule_test:
      - {eval_time: 91m, alertname: PoolwatchLosingData, exp_alerts: *two_gaps}
      - {eval_time: 150m, alertname: PoolwatchLosingData}

  - name: files and DAGs cannot be read
    interval: 1m
    input_series:
      - {series: 'poolwatch_unreadable_dags{instance="i"}', values: 0x4 1x14 0}
      - {series: 'poolwatch_unreadable_files{instance="i"}', values: 0x4 2x14 0}
    alert_rule_test:
      - {eval_time: 15m, alertname: PoolwatchUnreadableDags, exp_alerts: *one_dag}
      - eval_time: 15m
        alertname: PoolwatchUnreadableFiles
        exp_alerts:
          - exp_labels: *i
            exp_annotations:
              summary: poolwatch at i cannot read 2 file(s) or folder(s)
              description: Its log names each of them.
              command: poolwatch doctor
              runbook_url: docs/alerts.md#poolwatchunreadablefiles
      - {eval_time: 20m, alertname: PoolwatchUnreadableFiles}

  - name: archiving that fails twice in a row
    interval: 1m
    input_series:
      - {series: 'poolwatch_archive_failing{instance="i"}', values: 1x59 0x59 1x119}
    alert_rule_test:
      - {eval_time: 59m, alertname: PoolwatchCannotArchive}
      - eval_time: 215m
        alertname: PoolwatchCannotArchive
        exp_alerts:
          - exp_labels: *i
            exp_annotations:
              summary: poolwatch at i cannot archive old events
              description: Nothing is lost, but the database keeps growing. Its log has the cause.
              command: poolwatch sql 'from archive_files'
              runbook_url: docs/alerts.md#poolwatchcannotarchive
