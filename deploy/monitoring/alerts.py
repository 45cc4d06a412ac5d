"""Every alert. They use no recording rules, which a site with Grafana's rules would not load."""

from deploy.monitoring.alert import ANY_POOL, OWN_LABELS, Alert

STARVED_SECONDS = 30 * 60
SILENT_SECONDS = 15 * 60
NEVER_PAGING = "no_quota|no_match|concurrency_limit|deferred"
GROUP = "pool, group"
POOL_PAGE = "/?pool={pool:url}"
GROUP_PAGE = "/groups/{group:url}?pool={pool:url}"


def latest(series: str, by: str) -> str:
    """Outlasts a restart of poolwatch, which would otherwise resolve alerts and fire them anew."""
    return f"max by ({by}) (last_over_time({series}[10m]))"


def kept_while_down(series: str) -> str:
    """Likewise, for series that tell of a recovery by vanishing."""
    return f"({series} or last_over_time({series}[10m]) and on (job, instance) up == 0)"


def grew(counter: str, stored: str) -> str:
    """The growth in an hour. The last term is for what a process met before its first scrape."""
    return f"""
        {stored} - min_over_time({stored}[1h]) > 0
        or increase({counter}[1h]) > 0
        or ({counter} > 0 unless last_over_time({counter}[10m] offset 1h))
    """


def cause(matchers: str) -> str:
    """The present cause, or in a good cycle the last one."""
    now = f"htcondor_group_starvation_cause{{{matchers}}} == 1"
    last = f"topk by ({GROUP}) (1, max_over_time(timestamp({now})[30m:15s]))"
    return f"({now} or on ({GROUP}) {last})"


def deficit(matchers: str = "") -> str:
    """min(quota, demand) - use."""
    quota, demand, used = (
        f"htcondor_group_{name}_cores" + (matchers and f"{{{matchers}}}")
        for name in ("quota", "demand", "used")
    )
    return f"max by ({GROUP}) (({quota} < {demand} or {demand}) - {used})"


def failed_post_scripts(*matchers: str) -> str:
    selector = ", ".join(('script="post"', *matchers))
    return kept_while_down(f"htcondor_dag_script_last_failure_timestamp_seconds{{{selector}}}")


def failed_claims(why: str, *matchers: str) -> str:
    selector = ", ".join((f'cause="{why}"', *matchers))
    return kept_while_down(f"htcondor_machine_claim_failures{{{selector}}}")


def findings(rule: str) -> str:
    """The page with a rule's findings in the alert's pool."""
    return f"{POOL_PAGE}&only={rule}"


LAST_CYCLE = "htcondor_negotiator_last_cycle_timestamp_seconds"
CYCLE_AGE = f"time() - {latest(LAST_CYCLE, 'pool')}"
IS_FRESH = f"on (pool) {CYCLE_AGE} <= {SILENT_SECONDS}"
# The second term stands in where only the plain starvation metric is collected.
EPISODE = (
    f"({latest('htcondor_group_episode_seconds', GROUP)}"
    f" or max by ({GROUP}) (max_over_time(htcondor_group_starvation_seconds[10m])))"
)
# Peaks, so that a good cycle does not pass for a shrinking deficit.
DEFICIT_NOW = f"max_over_time({deficit()}[15m:1m])"
DEFICIT_BEFORE = f"max_over_time({deficit()}[15m:1m] offset 30m)"
PAGING_CAUSES = latest(f'htcondor_group_starvation_cause{{cause!~"{NEVER_PAGING}"}}', "cause")
UNWANTED_HOLDS = 'sum by (pool) (last_over_time(htcondor_recent_holds{reason!="user"}[10m]))'
LATEST_EVENTS = "poolwatch sql 'select pool, max(time) from events group by pool'"

STARVATION = [
    Alert(
        name="GroupStarved",
        severity="warning",
        labels=("pool", "group"),
        condition=f"""
            {EPISODE} >= {STARVED_SECONDS}
            and {IS_FRESH}
        """,
        details={"cause": cause(OWN_LABELS)},
        summary="{group} in pool {pool} has starved for {value:duration}: {cause}",
        description="It has idle jobs, and gets well under its share of the pool.",
        command="poolwatch explain group {group:quoted} --pool {pool:quoted}",
        page=GROUP_PAGE,
    ),
    Alert(
        name="GroupStarvedPastLimit",
        severity="critical",
        labels=("pool", "group"),
        condition=f"""
            {EPISODE} >= {latest("poolwatch_paging_starvation_seconds", GROUP)}
            and {DEFICIT_NOW} >= {latest("poolwatch_paging_deficit_cores", GROUP)}
            and {DEFICIT_NOW} >= 0.98 * {DEFICIT_BEFORE}
            and on ({GROUP}) ({cause(ANY_POOL)} and on (cause) {PAGING_CAUSES})
            and {IS_FRESH}
        """,
        details={"cause": cause(OWN_LABELS)},
        summary="{group} in pool {pool} has starved for {value:duration}, with no relief: {cause}",
        description="It is past the time and deficit set for it, and the deficit is not shrinking.",
        command="poolwatch explain group {group:quoted} --pool {pool:quoted}",
        page=GROUP_PAGE,
    ),
    Alert(
        name="UserStarved",
        severity="warning",
        labels=("pool", "submitter"),
        condition=f"""
            {kept_while_down("htcondor_submitter_starvation_seconds")} >= {STARVED_SECONDS}
        """,
        details={"cause": f"htcondor_submitter_starvation_cause{{{OWN_LABELS}}}"},
        summary="{submitter} in pool {pool} has starved for {value:duration}: {cause}",
        description="They have idle jobs that would fit, and get well under their share.",
        command="poolwatch explain user {submitter:quoted} --pool {pool:quoted}",
        page="/users/{submitter:url}?pool={pool:url}",
    ),
]

SCRIPTS = [
    Alert(
        name="PostScriptFailed",
        severity="warning",
        labels=("pool", "schedd", "owner", "dag"),
        condition=failed_post_scripts(),
        # The line that announces a retry may be read a moment after the failure.
        pending_minutes=1,
        details={
            "node": f"topk by (pool, schedd, owner, dag) (1, {failed_post_scripts(OWN_LABELS)})"
        },
        summary="POST script failed in {owner}'s {dag:file}, node {node}",
        description="No retry is left in {dag} on {schedd}. Other nodes may have failed too.",
        command="poolwatch explain dag {dag:quoted} --pool {pool:quoted} --schedd {schedd:quoted}",
        page="/dags?dag={dag:url}&pool={pool:url}&schedd={schedd:url}",
    ),
    Alert(
        name="PostScriptsFailingAcrossOwners",
        severity="critical",
        labels=("pool",),
        condition=f"""
            count by (pool) (
              max by (pool, owner) {failed_post_scripts()} > time() - 1800
            ) >= 3
        """,
        pending_minutes=1,
        summary="POST scripts of {value:count} owners failed within 30 minutes in pool {pool}",
        description="That points at something they share, such as storage or the access point.",
        command="poolwatch sql 'from failed_nodes order by failed_at desc limit 50'",
        page=findings("post_script_failure"),
    ),
]

POOL = [
    Alert(
        name="PoolShrank",
        severity="warning",
        labels=("pool",),
        condition=f"""
            1 - {latest("htcondor_pool_cores", "pool")}
              / (max by (pool) (quantile_over_time(0.75, htcondor_pool_cores[6h])) > 0) > 0.25
            and {IS_FRESH}
        """,
        pending_minutes=10,
        summary="Pool {pool} has lost {value:percent} of its cores",
        description="Quotas shrink with the pool, so groups may wait without counting as starved.",
        command="poolwatch sql 'select pool, started_at, pool_cores from cycles"
        " order by started_at desc limit 60'",
        page=POOL_PAGE,
    ),
    Alert(
        name="HoldSurge",
        severity="warning",
        labels=("pool",),
        condition=f"""
            {UNWANTED_HOLDS} >= 50
            unless {UNWANTED_HOLDS}
              < 5 * sum by (pool) (
                quantile_over_time(0.5, htcondor_recent_holds{{reason!="user"}}[1d] offset 15m)
              )
        """,
        pending_minutes=5,
        summary="{value:count} jobs were held within 15 minutes in pool {pool}",
        description="Held jobs are no demand, so their groups do not count as starved.",
        command="poolwatch sql hold_reasons --param since=$(date +%F)",
        page=findings("held_jobs"),
    ),
    Alert(
        name="SubmittersMisfiled",
        severity="warning",
        labels=("pool",),
        condition=f"{latest('htcondor_misfiled_submitters', 'pool')} > 0",
        pending_minutes=5,
        details={"submitter": f"topk by (pool) (1, htcondor_misfiled_submitter{{{OWN_LABELS}}})"},
        summary="{value:count} submitter(s) miss their group in pool {pool}, such as {submitter}",
        description="Their jobs do not get the quota of the group that they meant.",
        command="poolwatch doctor --pool {pool:quoted}",
        page=findings("misfiled_submitter"),
    ),
    Alert(
        name="ReservationBreached",
        severity="warning",
        labels=("pool", "machines"),
        condition=f"{latest('htcondor_reservation_breaches', 'pool, machines')} > 0",
        summary="{value:count} job(s) of others started on reserved {machines} in pool {pool}",
        description="Within the last day, these machines ran jobs that they are not meant for.",
        command="poolwatch doctor --pool {pool:quoted}",
        page=findings("reserved_machine"),
    ),
    Alert(
        name="NegotiatorSilent",
        severity="critical",
        labels=("pool",),
        condition=f"{CYCLE_AGE} > {SILENT_SECONDS}",
        # After an outage of its own, poolwatch needs a moment to reach the latest cycle.
        pending_minutes=2,
        summary="No negotiation cycle seen in pool {pool} for {value:duration}",
        description="The negotiator has stopped, or its log no longer reaches poolwatch."
        " Starvation alerts are off until it does.",
        command="poolwatch sql 'select pool, max(ended_at) from cycles group by pool'",
        page=POOL_PAGE,
    ),
    Alert(
        name="NegotiatorNeverSeen",
        severity="warning",
        labels=("instance",),
        # Every known schedd has the first series. An empty database has no pool at all.
        condition=f"""
            (htcondor_dag_script_failures_total unless on (pool) {LAST_CYCLE})
            or (up{{job="poolwatch"}} == 1 unless on () last_over_time({LAST_CYCLE}[1d]))
        """,
        pending_minutes=30,
        summary="poolwatch at {instance} has a pool with no negotiation cycle at all",
        description="Without the NegotiatorLog, starvation cannot be seen.",
        command="poolwatch doctor",
    ),
    Alert(
        name="JobLogsSilent",
        severity="warning",
        labels=("pool",),
        condition="""
            htcondor_recent_matches > 0
            and on (pool) sum by (pool) (htcondor_recent_job_events) == 0
        """,
        pending_minutes=20,
        summary="Pool {pool} matches jobs, but no job events arrive",
        description="The job logs no longer reach poolwatch, so holds and scripts go unseen.",
        command="poolwatch sql 'select pool, schedd, max(time) from job_events group by all'",
        page=POOL_PAGE,
    ),
]

NOT_SCRAPED = Alert(
    name="PoolwatchNotScraped",
    severity="critical",
    labels=("job",),
    condition='absent(up{job="poolwatch"})',
    pending_minutes=5,
    summary="Prometheus has no poolwatch target",
    description="No other alert can fire until the job named poolwatch is scraped.",
    command="poolwatch metrics",
)

DAEMONS = [
    Alert(
        name="ClaimsRefused",
        severity="warning",
        labels=("pool",),
        condition=f"{failed_claims('claim_refused')} >= 10",
        pending_minutes=5,
        details={"machine": f"topk by (pool) (1, {failed_claims('claim_refused', OWN_LABELS)})"},
        summary="{machine} in pool {pool} refused {value:count} claims within 15 minutes",
        description="Jobs are matched to it and turned away. Other machines may do the same.",
        command="poolwatch doctor --pool {pool:quoted}",
        page=findings("claim_refused"),
    ),
    Alert(
        name="MachineUnreachable",
        severity="warning",
        labels=("pool",),
        condition=f"{failed_claims('machine_unreachable')} >= 3",
        pending_minutes=5,
        details={
            "machine": f"topk by (pool) (1, {failed_claims('machine_unreachable', OWN_LABELS)})"
        },
        summary="{machine} in pool {pool} did not answer {value:count} claims within 15 minutes",
        description="Jobs are matched to it in vain. Other machines may be unreachable too.",
        command="poolwatch doctor --pool {pool:quoted}",
        page=findings("unreachable_machine"),
    ),
    Alert(
        name="DaemonKeepsCrashing",
        severity="warning",
        labels=("pool", "daemon"),
        condition=f"{kept_while_down('htcondor_daemon_crashes')} >= 3",
        details={"host": f"topk by (pool, daemon) (1, htcondor_daemon_crashes{{{OWN_LABELS}}})"},
        summary="The {daemon} on {host} in pool {pool} crashed {value:count} times within an hour",
        description="The master waits longer before each new start.",
        command="poolwatch sql 'from outages where crashed order by started_at desc limit 20'",
        page=findings("daemon_outage"),
    ),
    Alert(
        name="CensusFailing",
        severity="warning",
        labels=("pool", "daemon"),
        condition=f"{kept_while_down('htcondor_census_failing')} == 1",
        pending_minutes=15,
        summary="The census of pool {pool} gets no answer from {daemon}",
        description="Meanwhile the causes of waiting rest on the logs alone.",
        command="poolwatch sql 'from gaps order by started_at desc limit 20'",
        page=findings("gap"),
    ),
]

PIPELINE = [
    Alert(
        name="PoolwatchDown",
        severity="critical",
        labels=("instance",),
        condition='up{job="poolwatch"} == 0',
        pending_minutes=5,
        summary="poolwatch at {instance} is down",
        description="What it watches goes unseen, and logs that rotate away meanwhile are lost.",
        command=LATEST_EVENTS,
    ),
    NOT_SCRAPED,
    Alert(
        name="PoolwatchUnhealthy",
        severity="critical",
        labels=("instance",),
        condition="poolwatch_healthy == 0 unless on (job, instance) poolwatch_broker_up == 0",
        pending_minutes=5,
        summary="poolwatch at {instance} answers, but is stuck or has lost a file of its own",
        description="Read its /health before you restart it.",
        command=LATEST_EVENTS,
    ),
    Alert(
        name="PoolwatchBrokerUnreachable",
        severity="warning",
        labels=("instance",),
        condition="poolwatch_broker_up == 0",
        pending_minutes=5,
        summary="poolwatch at {instance} cannot reach Kafka",
        description="It waits, and catches up if the broker returns before the logs rotate away.",
        command=LATEST_EVENTS,
    ),
    Alert(
        name="PoolwatchShipperSilent",
        severity="critical",
        labels=("pool", "host"),
        condition="""
            time() - poolwatch_shipper_last_seen_timestamp_seconds > 300
            unless on (job, instance) poolwatch_broker_up == 0
        """,
        # Once the broker is back, each shipper needs a moment to be heard again.
        pending_minutes=5,
        summary="The shipper on {host} in pool {pool} has been silent for {value:duration}",
        description="That host's logs no longer arrive, and those that rotate away are lost.",
        command=LATEST_EVENTS,
    ),
    Alert(
        name="PoolwatchBehind",
        severity="warning",
        labels=("instance",),
        condition="sum by (instance) (poolwatch_bytes_behind) > 1e6",
        pending_minutes=15,
        summary="poolwatch at {instance} is {value:prefixed}B behind its logs",
        description="Alerts and dashboards run late, and logs may rotate away unread.",
        command=LATEST_EVENTS,
    ),
    Alert(
        name="PoolwatchConsumerBehind",
        severity="warning",
        labels=("instance",),
        condition="sum by (instance) (poolwatch_consumer_lag_messages) > 1000",
        pending_minutes=15,
        summary="poolwatch at {instance} is {value:count} messages behind Kafka",
        description="Alerts and dashboards run late, and messages may expire unread.",
        command=LATEST_EVENTS,
    ),
    Alert(
        name="PoolwatchLosingData",
        severity="warning",
        labels=("instance",),
        condition=grew("poolwatch_gaps_total", "poolwatch_stored_gaps"),
        # A gap closes again if the missing file turns up.
        pending_minutes=5,
        summary="poolwatch at {instance} lost {value:count} stretch(es) of log",
        description="Reports for that time will be incomplete.",
        command="poolwatch sql 'from gaps order by ended_at desc limit 20'",
        page="/?only=gap",
    ),
    Alert(
        name="PoolwatchUnreadableRecords",
        severity="warning",
        labels=("instance",),
        condition=grew("poolwatch_unparsed_records_total", "poolwatch_stored_unparsed"),
        pending_minutes=5,
        summary="poolwatch at {instance} could not parse {value:count} record(s)",
        description="They are kept with the reason, and count in no figure.",
        command="poolwatch sql 'from unparsed order by time desc limit 20'",
    ),
    Alert(
        name="PoolwatchUnreadableDags",
        severity="warning",
        labels=("instance",),
        # The stored figure also covers shippers that are not scraped.
        condition="poolwatch_unreadable_dags > 0 or poolwatch_stored_unreadable_dags > 0",
        pending_minutes=10,
        summary="poolwatch at {instance} cannot read {value:count} DAG(s)",
        description="Their failed POST scripts raise no alert.",
        command="poolwatch sql 'from unreadable_dags'",
        page="/?only=unreadable_dag",
    ),
    Alert(
        name="PoolwatchUnreadableFiles",
        severity="warning",
        labels=("instance",),
        condition="poolwatch_unreadable_files > 0",
        pending_minutes=10,
        summary="poolwatch at {instance} cannot read {value:count} file(s) or folder(s)",
        description="Its log names each of them.",
        command="poolwatch doctor",
    ),
    Alert(
        name="PoolwatchCannotArchive",
        severity="warning",
        labels=("instance",),
        condition="poolwatch_archive_failing > 0",
        pending_minutes=90,
        summary="poolwatch at {instance} cannot archive old events",
        description="Nothing is lost, but the database keeps growing. Its log has the cause.",
        command="poolwatch sql 'from archive_files'",
    ),
]

GROUPS = {
    "poolwatch-starvation": STARVATION,
    "poolwatch-scripts": SCRIPTS,
    "poolwatch-pool": POOL,
    "poolwatch-daemons": DAEMONS,
    "poolwatch-pipeline": PIPELINE,
}
