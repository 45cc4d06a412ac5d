"""The dashboards."""

from collections.abc import Sequence

from grafana_foundation_sdk.builders import dashboard
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.models.dashboard import (
    Dashboard,
    DashboardCursorSync,
    DashboardLinkType,
    Panel,
    VariableHide,
    VariableOption,
    VariableRefresh,
    VariableSort,
)

from deploy.monitoring.alerts import LAST_CYCLE, SILENT_SECONDS, STARVED_SECONDS, deficit
from deploy.monitoring.grafana_rules import DATA_SOURCE_UID
from deploy.monitoring.panels import (
    DATA_SOURCE,
    figure,
    graph,
    listing,
    of_row,
    of_series,
    page_link,
    timeline,
)
from poolwatch.answers.metrics.activity import RECENT_SECONDS
from poolwatch.answers.wording import CAUSES

POOL = 'pool=~"$pool"'
GROUP = f'{POOL}, group=~"$group"'
OF_GROUP = "{{group}} ({{pool}})"
# In a link, this stands for the time on show.
PERIOD = "from=${__from:date:seconds}&to=${__to:date:seconds}"
GROUP_PAGE = page_link(
    "Why: this group's page", f"/groups/{of_series('group')}?pool={of_series('pool')}&{PERIOD}"
)
USER_PAGE = page_link("This user's page", f"/users/{of_series('owner')}?{PERIOD}")
DAG_PAGE = page_link("Why: this DAG's page", f"/dags?dag={of_row('dag')}&pool={of_row('pool')}")
MACHINE_PAGE = page_link(
    "This machine's page", f"/machines/{of_row('machine')}?pool={of_row('pool')}"
)
CAUSE_COLOURS = {
    "pool_full": "red",
    "no_quota": "blue",
    "no_match": "yellow",
    "concurrency_limit": "purple",
    "capped": "orange",
    "no_machines": "dark-red",
    "memory_full": "dark-yellow",
    "gpus_full": "super-light-purple",
    "fragmented": "super-light-yellow",
    "draining": "light-green",
    "deferred": "dark-green",
    "schedd_limit": "dark-blue",
    "claim_refused": "dark-orange",
    "machine_unreachable": "dark-purple",
    "schedd_error": "super-light-red",
    "out_of_time": "super-light-blue",
    "unknown": "gray",
}


def dashboards() -> list[Dashboard]:
    return [
        _board("fair-share", "Fair share", _fair_share(), has_groups=True),
        _board("dag-scripts", "DAG scripts", _dag_scripts()),
        _board("jobs", "Jobs and negotiation", _jobs(), has_groups=True),
        _board("capacity", "Capacity and priorities", _capacity()),
        _board("pipeline", "Pipeline health", _pipeline()),
    ]


def _board(
    name: str, title: str, panels: Sequence[Builder[Panel]], *, has_groups: bool = False
) -> Dashboard:
    board = (
        dashboard.Dashboard(f"poolwatch: {title}")
        .uid(f"poolwatch-{name}")
        .tags(["poolwatch"])
        .time("now-24h", "now")
        .refresh("1m")
        .tooltip(DashboardCursorSync.CROSSHAIR)
        .link(
            dashboard.DashboardLink("poolwatch")
            .type(DashboardLinkType.DASHBOARDS)
            .tags(["poolwatch"])
            .include_vars(True)
            .keep_time(True)
        )
        .link(page_link("What is wrong, and why", f"/?{PERIOD}"))
        .with_variable(
            dashboard.DatasourceVariable("datasource")
            .label("Data source")
            .type("prometheus")
            .current(VariableOption(text="poolwatch", value=DATA_SOURCE_UID))
        )
        # A pool may have only a negotiator, or only schedds.
        .with_variable(
            _choice("pool", f'{{__name__=~"{LAST_CYCLE}|htcondor_dag_script_failures_total"}}')
        )
    )
    if has_groups:
        board.with_variable(_choice("group", f"htcondor_group_starvation_seconds{{{POOL}}}"))
    board.with_variable(
        dashboard.QueryVariable("pages")
        .datasource(DATA_SOURCE)
        .query("label_values(poolwatch_web_info, url)")
        .refresh(VariableRefresh.ON_DASHBOARD_LOAD)
        .hide(VariableHide.HIDE_VARIABLE)
    )
    for panel in panels:
        board.with_panel(panel)
    built = board.build()
    for number, placed in enumerate(built.panels or (), 1):
        placed.id_val = number
    return built


def _choice(label: str, series: str) -> dashboard.QueryVariable:
    return (
        dashboard.QueryVariable(label)
        .label(label.title())
        .datasource(DATA_SOURCE)
        .query(f"label_values({series}, {label})")
        .refresh(VariableRefresh.ON_TIME_RANGE_CHANGED)
        .sort(VariableSort.ALPHABETICAL_ASC)
        .multi(True)
        .include_all(True)
        .all_value(".*")
        .current(VariableOption(text="All", value="$__all"))
    )


def _cycle_age() -> Builder[Panel]:
    return figure(
        "Since the last cycle",
        "Figures of groups are as of that cycle. Of several pools, this is the oldest.",
        f"max(time() - {LAST_CYCLE}{{{POOL}}})",
        unit="s",
        red_from=SILENT_SECONDS,
    )


def _per_group(name: str) -> str:
    return f"max by (pool, group) (htcondor_group_{name}{{{GROUP}}})"


def _per_minute(by: str, series: str) -> str:
    return f"sum by ({by}) ({series}{{{POOL}}}) / {RECENT_SECONDS // 60}"


def _fair_share() -> list[Builder[Panel]]:
    quota, used, demand, starved = map(
        _per_group, ("quota_cores", "used_cores", "demand_cores", "starvation_seconds")
    )
    cause_numbers = " or ".join(
        f'{number} * htcondor_group_starvation_cause{{{GROUP}, cause="{cause}"}}'
        for number, cause in enumerate(CAUSES, 1)
    )
    nested = "A parent's figure includes its subgroups', where its quota does."
    return [
        figure(
            "Starved groups",
            "Groups that have starved for 30 minutes or more.",
            f"sum({starved} >= bool {STARVED_SECONDS})",
            red_from=1,
        ),
        figure(
            "Longest starvation",
            "Of the episodes under way.",
            f"max({starved})",
            unit="s",
            red_from=STARVED_SECONDS,
        ),
        figure(
            "Misfiled submitters",
            "Their jobs miss the group that they meant. `poolwatch doctor` names them.",
            f"sum(htcondor_misfiled_submitters{{{POOL}}})",
            red_from=1,
        ),
        _cycle_age(),
        timeline(
            "Starvation by cause",
            "The commonest cause of the episode so far.",
            OF_GROUP,
            f"max by (pool, group) ({cause_numbers})",
            {"not starved": "green"} | {cause: CAUSE_COLOURS[cause] for cause in CAUSES},
        ).data_links([GROUP_PAGE]),
        graph("Quota, in cores", nested, {OF_GROUP: quota}).data_links([GROUP_PAGE]),
        graph("Use, in cores", nested, {OF_GROUP: used}).data_links([GROUP_PAGE]),
        graph(
            "Demand, in cores", f"Running and idle jobs. {nested}", {OF_GROUP: demand}
        ).data_links([GROUP_PAGE]),
        graph(
            "Deficit, in cores",
            "The lesser of quota and demand, less use.",
            {OF_GROUP: f"clamp_min({deficit(GROUP)}, 0)"},
        ).data_links([GROUP_PAGE]),
        graph(
            "Use as a share of quota",
            "Above 100%, a group runs on surplus.",
            {OF_GROUP: f"{used} / ({quota} > 0)"},
            unit="percentunit",
        ).data_links([GROUP_PAGE]),
        graph(
            "Time starved", "The length of the episode.", {OF_GROUP: starved}, unit="s"
        ).data_links([GROUP_PAGE]),
    ]


def _dag_scripts() -> list[Builder[Panel]]:
    nodes = f"htcondor_dag_failed_nodes{{{POOL}}}"
    for_good = "Failed within a day with no retry left, and not mended since."
    # Unlike a bare vector(0), this shows no 0 while poolwatch is down.
    zero = f"0 * sum(htcondor_dag_script_failures_total{{{POOL}}})"
    return [
        figure("Failed nodes", for_good, f"sum({nodes}) or {zero}", red_from=1),
        figure(
            "DAGs with failed nodes",
            for_good,
            f"count(count by (pool, schedd, dag) ({nodes})) or {zero}",
            red_from=1,
        ),
        figure(
            "Owners with failed nodes",
            "Several at once point at the site.",
            f"count(count by (owner) ({nodes})) or {zero}",
            red_from=3,
        ),
        figure(
            "Unreadable DAGs",
            "Their failures do not show here. Of all pools.",
            "sum(poolwatch_stored_unreadable_dags)",
            red_from=1,
        ),
        graph(
            "Failed script runs an hour",
            "Retries included.",
            {
                "{{script}} on {{schedd}}": "sum by (schedd, script)"
                f" (increase(htcondor_dag_script_failures_total{{{POOL}}}[1h]))"
            },
            stacked=True,
        ),
        graph(
            "Failed nodes by owner",
            for_good,
            {"{{owner}}": f"sum by (owner) ({nodes})"},
            stacked=True,
        ).data_links([USER_PAGE]),
        graph(
            "Failed DAGs",
            "Failed within a day, by a job, a script or a submission, and not submitted again."
            " `poolwatch doctor` names them.",
            {"{{schedd}}": f"sum by (schedd) (htcondor_failed_dags{{{POOL}}})"},
            stacked=True,
        ),
        listing(
            "DAGs",
            "Run `poolwatch explain dag FILE` for the story of one.",
            f"sort_desc(max by (pool, schedd, owner, dag, script) ({nodes}))",
            value="failed nodes",
        ).data_links([DAG_PAGE]),
        listing(
            "Latest failed nodes",
            "At most 10 of each DAG.",
            "sort_desc(1000 * max by (pool, owner, dag, node, script)"
            f" (htcondor_dag_script_last_failure_timestamp_seconds{{{POOL}}}))",
            value="failed",
            unit="dateTimeFromNow",
        ).data_links([DAG_PAGE]),
    ]


def _jobs() -> list[Builder[Panel]]:
    averaged = "Averaged over 15 minutes."
    return [
        figure("Cores", "As the negotiator counts them.", f"sum(htcondor_pool_cores{{{POOL}}})"),
        figure(
            "Jobs started",
            "In the last 15 minutes.",
            f'sum(htcondor_recent_job_events{{{POOL}, event="started"}})',
        ),
        figure("Holds", "In the last 15 minutes.", f"sum(htcondor_recent_holds{{{POOL}}})"),
        _cycle_age(),
        graph(
            "Jobs a minute",
            averaged,
            {"{{event}}": _per_minute("event", "htcondor_recent_job_events")},
        ),
        graph(
            "Waiting jobs, by cause",
            "`poolwatch explain job` tells one job's story.",
            {"{{cause}}": f"sum by (cause) (htcondor_waiting_jobs{{{POOL}}})"},
            stacked=True,
        ),
        graph(
            "Held jobs, by reason",
            "`poolwatch doctor` says whose they are.",
            {"{{reason}}": f"sum by (reason) (htcondor_held_jobs{{{POOL}}})"},
            stacked=True,
        ),
        graph(
            "Holds a minute, by reason",
            f"{averaged} `poolwatch sql hold_reasons` has the messages.",
            {"{{reason}}": _per_minute("reason", "htcondor_recent_holds")},
            stacked=True,
        ),
        graph(
            "Matches a minute",
            f"{averaged} A claim may run many jobs on one match.",
            {"{{pool}}": _per_minute("pool", "htcondor_recent_matches")},
        ),
        graph(
            "Rejections a minute, by reason",
            f"{averaged} A waiting request is rejected again in every cycle.",
            {"{{reason}}": _per_minute("reason", "htcondor_recent_rejections")},
            stacked=True,
        ),
        graph(
            "Failed claims a minute, by cause",
            f"{averaged} Without the SchedLog this stays at 0.",
            {"{{cause}}": _per_minute("cause", "htcondor_recent_claim_failures")},
            stacked=True,
        ),
        listing(
            "Machines whose claims fail",
            "In the last 15 minutes. `poolwatch doctor` names the jobs.",
            f"max by (pool, machine, cause) (htcondor_machine_claim_failures{{{POOL}}})",
            value="Claims",
        ).data_links([MACHINE_PAGE]),
        graph(
            "Crashes of daemons",
            "In the hour before. The view `outages` has each one.",
            {"{{daemon}}": f"sum by (daemon) (htcondor_daemon_crashes{{{POOL}}})"},
        ),
        listing(
            "Daemons that crashed",
            "In the last hour.",
            f"max by (pool, host, daemon) (htcondor_daemon_crashes{{{POOL}}})",
            value="Crashes",
        ),
        graph(
            "Cycle time",
            "How long the latest complete cycle took.",
            {"{{pool}}": f"max by (pool) (htcondor_negotiator_cycle_seconds{{{POOL}}})"},
            unit="s",
        ),
        graph(
            "Pool size, in cores",
            "Quotas shrink with it.",
            {"{{pool}}": f"max by (pool) (htcondor_pool_cores{{{POOL}}})"},
        ),
        graph(
            "Idle demand, in cores",
            "Demand less use.",
            {OF_GROUP: f"clamp_min({_per_group('demand_cores')} - {_per_group('used_cores')}, 0)"},
        )
        .data_links([GROUP_PAGE])
        .span(24),
    ]


def _capacity() -> list[Builder[Panel]]:
    def uses(resource: str) -> dict[str, str]:
        return {
            use: f'sum(htcondor_capacity_{use}{{{POOL}, resource="{resource}"}})'
            for use in ("installed", "claimed", "stranded", "drained", "wanted")
        }

    def of_submitters(name: str) -> dict[str, str]:
        return {"{{submitter}}": f"topk(15, htcondor_submitter_{name}{{{POOL}}})"}

    needs = "This needs the census."
    return [
        graph("Cores", f"Stranded cores are free, and fit no waiting job. {needs}", uses("cores")),
        graph("Memory, in MB", needs, uses("memory_mb")),
        graph("GPUs", needs, uses("gpus")),
        graph("Priorities", "The worst are the highest.", of_submitters("priority")),
        graph("Held by submitter", "In slot weights.", of_submitters("used"), stacked=True),
        graph("Cores wanted by submitter", "Of jobs that only lack room.", of_submitters("wanted")),
        graph(
            "Starving users",
            "In pools without groups.",
            of_submitters("starvation_seconds"),
            unit="s",
        ),
        graph(
            "Failing censuses",
            "The view `gaps` has the reasons.",
            {"{{daemon}}": f"htcondor_census_failing{{{POOL}}}"},
        ),
    ]


def _pipeline() -> list[Builder[Panel]]:
    up = 'up{job="poolwatch"}'
    return [
        figure("Processes down", "Of those scraped.", f"sum(1 - {up})", red_from=1),
        figure("Gaps", "Stretches of log lost, ever.", "sum(poolwatch_stored_gaps)"),
        figure("Damaged records", "Rows in `unparsed`.", "sum(poolwatch_stored_unparsed)"),
        _cycle_age(),
        timeline(
            "Processes",
            "Each `run`, `ship` and `consume` that Prometheus scrapes.",
            "{{instance}}",
            f"{up} + (poolwatch_broker_up or {up})",
            {"down": "red", "waiting for Kafka": "orange", "up": "green"},
        ).height(6),
        graph(
            "Events a second",
            "Copies in several logs included.",
            {"{{family}} at {{instance}}": "rate(poolwatch_events_total[$__rate_interval])"},
        ),
        graph(
            "Since the last write",
            "To the database or the broker. It also grows while the logs are quiet.",
            {"{{instance}}": "time() - (poolwatch_last_write_timestamp_seconds > 0)"},
            unit="s",
        ),
        graph(
            "Behind the logs",
            "Written and not yet read.",
            {"{{source}} at {{instance}}": "poolwatch_bytes_behind"},
            unit="bytes",
        ),
        graph(
            "Behind Kafka, in messages",
            "Empty without a broker.",
            {"{{topic}}": "sum by (topic) (poolwatch_consumer_lag_messages)"},
        ),
        graph(
            "Losses an hour",
            "See the views `gaps` and `unparsed`.",
            {
                "gaps at {{instance}}": "increase(poolwatch_gaps_total[1h])",
                "damaged records at {{instance}}": "increase(poolwatch_unparsed_records_total[1h])",
            },
        ),
        graph(
            "Out of reach",
            "poolwatch's log names each.",
            {
                "unreadable files at {{instance}}": "poolwatch_unreadable_files",
                "unreadable DAGs at {{instance}}": "poolwatch_unreadable_dags",
                "missing files at {{instance}}": "poolwatch_files_missing",
            },
        ),
        graph("Files followed", "Logs of all kinds.", {"{{instance}}": "poolwatch_files"}),
        graph(
            "Scrape time",
            "The pool's metrics are read from the database at each scrape.",
            {"{{instance}}": 'scrape_duration_seconds{job="poolwatch"}'},
            unit="s",
        ),
    ]
