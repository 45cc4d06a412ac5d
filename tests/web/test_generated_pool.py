"""Three days of a generated pool: the morning's list, and each page's figures against plain SQL."""

import json
import re
import shutil

import pytest

from benchmarks.pool import Pool, Shape
from tests.support import ANY_PORT, count, load, poolwatch, rows, utc, value
from tests.support.pages import Page, client_of

SHAPE = Shape(1000, ("cms", "cms.prod", "bio", "geo"), users=12, machines=10, cycle_seconds=300)
# Chicago's clocks go forward at 08:00 UTC on the 8th.
FIRST, LAST = "2026-03-07 00:00", "2026-03-10 00:00"
PERIODS = [
    ("2026-03-07T00:00Z", "2026-03-09T23:00Z"),
    ("2026-03-08T06:00Z", "2026-03-09T05:00Z"),
    ("2026-03-09T10:17Z", "2026-03-09T13:03Z"),
]


@pytest.fixture(scope="module")
def pool_db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    logs = "EventLog", "NegotiatorLog", "dags"
    pool = Pool(folder / "logs", logs, SHAPE, start=int(utc(FIRST).timestamp()))
    pool.run_until(lambda: pool.now >= utc(LAST).timestamp())
    return load(folder / "db", folder / "logs")


def test_it_never_uses_more_cores_than_it_has_and_logs_every_match(pool_db):
    most = value(pool_db, """
        with steps as (
            select machine, started_at as time, cores from runs
            union all select machine, ended_at, -cores from runs where ended_at is not null
        )
        select max(held)
        from (select sum(cores) over (partition by machine order by time) as held from steps)
    """)  # fmt: skip
    assert most == SHAPE.machine_cores
    assert rows(pool_db, "select distinct pool_cores from cycles") == [(most * 10,)]
    assert count(pool_db, f"matches where time < '{LAST}:00Z'") == count(pool_db, "runs") > 2000


def test_the_mornings_list_is_short_and_the_json_is_whole(pool_db):
    lines = poolwatch("doctor", "--db", pool_db).stdout.splitlines()
    found = json.loads(poolwatch("doctor", "--db", pool_db, "--format", "json").stdout)
    assert len(lines) <= 40
    assert not re.search("at byte", "".join(lines))
    assert lines[0].startswith(f"{len(found)} findings")
    assert lines[2] == "Still happening"
    held = count(pool_db, "jobs where status = 'held'")
    assert re.match(f"- {held} jobs? (is|are) still held", lines[3])
    # Each user's holds are a finding, and all have one reason.
    assert sum(each["rule"] == "held_jobs" for each in found) > 5
    assert " ".join(lines).count("(held_jobs ") == 1
    assert "unmatched_job" not in {each["rule"] for each in found}


def test_a_finding_is_acknowledged_until_it_changes(pool_db, db, logs):
    def doctor(*flags):
        return " ".join(poolwatch("doctor", "--db", db, *flags).stdout.split())

    shutil.copy(pool_db, db)
    [held] = re.findall(r"\(held_jobs (\w+)\)", doctor())
    doctor("--acknowledge", held)
    assert "(held_jobs" not in doctor()
    doctor("--unacknowledge", held)
    assert "(held_jobs" in doctor()
    doctor("--acknowledge", held)
    [(cluster, proc), *_] = rows(
        db, "select cluster_id, proc_id from jobs where status = 'running'"
    )
    reason = "Job has gone over cgroup memory limit of 2048 megabytes.\n\tCode 34 Subcode 102"
    (logs / "EventLog").write_text(
        f"012 ({cluster}.{proc:03}.000) 2026-03-10 00:30:00 Job was held.\n\t{reason}\n...\n"
    )
    load(db, logs)
    assert "(held_jobs" in doctor()


def usage(db, since, until, by, where="true"):
    """Core-hours and runs, by an expression."""
    return {name: tuple(figures) for name, *figures in rows(db, f"""
        select {by}, sum(cores * seconds) / 3600, count(*)
        from (
            select *, epoch(least(counted_until, '{until}'::timestamptz))
                - epoch(greatest(started_at, '{since}'::timestamptz)) as seconds
            from runs
        )
        where seconds > 0 and {where} group by all
    """)}  # fmt: skip


def shown(figure):
    """What rounds to a figure that is printed with that many decimals."""
    digits = figure.replace(",", "")
    return pytest.approx(float(digits), abs=0.51 * 10 ** -len(digits.partition(".")[2]))


def table(page, names):
    """The core-hours and runs in the rows that begin with one of the names."""
    cells = ([cell.strip() for cell in line.split("|")] for line in page.lines)
    return {
        name: (shown(row[-3]), shown(row[-2]))
        for row in cells
        if len(row) >= 4 and (name := row[0].split()[0]) in names
    }


@pytest.mark.parametrize(("since", "until"), PERIODS)
def test_each_pages_figures_are_those_of_its_period(pool_db, since, until):
    client = client_of(pool_db)
    since_sql, until_sql = (edge.replace("Z", ":00Z") for edge in (since, until))

    def read(address):
        return Page(client.get(address, query_string={"from": since, "to": until}).text)

    def used(by, where="true"):
        return usage(pool_db, since_sql, until_sql, by, where)

    users, machines = used("owner"), used("machine")
    groups = used("acct_group") | used("'cms'", "acct_group like 'cms%'")
    for address, expected in (
        ("/users", users),
        ("/machines", machines),
        ("/groups", groups),
        ("/groups/bio", used("owner", "acct_group = 'bio'")),
    ):
        assert expected
        assert expected == table(read(address), expected), address

    for address, (core_hours, _) in (
        ("/users/user000", users["user000"]),
        ("/groups/cms", groups["cms"]),
    ):
        assert core_hours == shown(re.search(r"used ([\d,.]+) core-hours", read(address).text)[1])
    machine = max(machines)
    assert f"had {machines[machine][1]:,} runs" in read(f"/machines/{machine}").text
    total = sum(core_hours for core_hours, _ in users.values())
    assert total == shown(re.search(r"used ([\d,.]+) core-hours", read("/reports").text)[1])

    # Each cycle's figures hold for the 300 s until the next.
    means = rows(pool_db, f"""
        select acct_group, sum(used_cores * seconds) / sum(seconds), any_value(quota_cores)
        from (
            select *, least(epoch(started_at) + 300, epoch('{until_sql}'::timestamptz))
                - greatest(epoch(started_at), epoch('{since_sql}'::timestamptz)) as seconds
            from group_cycles
        )
        where seconds > 0 and acct_group != '<none>' group by all
    """)  # fmt: skip
    first_page = read("/").text.partition("Use against quota")[2]
    assert len(means) == 4
    for group, *expected in means:
        figures = re.search(rf" {re.escape(group)} ([\d.]+) of ([\d.]+)", first_page).groups()
        assert expected == [shown(figure) for figure in figures], group

    [(waited,)] = rows(pool_db, f"""
        select coalesce(sum(greatest(0, epoch(least(started_at + to_seconds(seconds), '{until_sql}'))
            - epoch(greatest(started_at, '{since_sql}')))), 0) / 3600
        from waits where cause in ('pool_full', 'fair_share', 'fragmented')
    """)  # fmt: skip
    [cores] = (line for line in read("/pool").lines if line.startswith("Cores |"))
    assert waited == shown(cores.split(" | ")[-1])

    dags = count(
        pool_db,
        f"dags where started_at < '{until_sql}' and coalesce(ended_at >= '{since_sql}', true)",
    )
    assert re.search(r"DAGs (\d+) runs?", read("/dags").text)[1] == str(dags)


@pytest.mark.parametrize("address", ["/", "/pool", "/groups", "/requests"])
def test_a_period_without_logs_is_no_data(pool_db, address):
    text = Page(client_of(pool_db).get(f"{address}?week=2026-W02").text).text
    assert "No data" in text
    assert "Nothing found" not in text


def test_a_day_on_which_the_clocks_change_has_23_hours(pool_db, browser, start):
    web = start("web", "--db", pool_db, "--timezone", "America/Chicago", *ANY_PORT)
    tab = browser.new_page()
    tab.goto(f"{web.url}/users")
    tab.locator("details:has(input[name=from]) summary").click()
    tab.locator("input[name=from]").fill("2026-03-08T00:00")
    tab.locator("input[name=to]").fill("2026-03-09T00:00")
    tab.get_by_role("button", name="Show").click()
    expected = usage(pool_db, "2026-03-08 06:00:00Z", "2026-03-09 05:00:00Z", "owner")
    assert expected == table(Page(tab.content()), expected)
    tab.get_by_role("link", name="user000").click()
    core_hours = re.search(r"used ([\d,.]+) core-hours", tab.locator("main").inner_text())[1]
    assert expected["user000"][0] == shown(core_hours)
