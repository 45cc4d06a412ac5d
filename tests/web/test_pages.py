"""What the pages say. The expected values are those of the captures' truth and notes."""

import csv
import io
import re

import pytest

from tests.support import failure, load
from tests.support.pages import AP2, CM, Page, client_of


@pytest.fixture(scope="module")
def client(site_db):
    return client_of(site_db)


@pytest.fixture(scope="module")
def read(client):
    def read(address, status=200):
        response = client.get(address)
        assert response.status_code == status
        return Page(response.text)

    return read


def test_the_first_page_has_what_is_wrong_the_quotas_and_the_freshness(read):
    page = read("/?pool=starvation")
    order = "Still happening", "group_bio has starved", "New in the last day", "group_cdf starved"
    assert re.search(".*".join(order), page.text)
    assert "starving for 80 s of the period, because its jobs matched no free machine" in page.text
    assert "Not live." in page.text
    assert {"/groups/group_cms.prod?pool=starvation", "/jobs/4.0?pool=starvation"} <= set(
        page.links
    )


def test_a_group_has_its_starvation_and_who_held_the_cores(read):
    page = read("/groups/GROUP_CDF?pool=starvation&from=2026-12-25T11:44&to=2026-12-25T11:46:10")
    assert "25 Dec 11:44:49 | 80 s | the pool was full ▲ not over by the period's end" in page.text
    assert "group_cms.prod cms001 | | 8 | 2" in page.lines
    # The period goes along with a link.
    assert (
        "/users/cms001?pool=starvation&from=2026-12-25T11:44&to=2026-12-25T11:46:10" in page.links
    )


def test_a_jobs_life_is_its_waits_and_runs(read):
    page = read("/jobs/1.2?pool=preempt-limits")
    stretches = [line.split(" | ") for line in page.lines if line[:1].isdigit() and " | " in line]
    runs = [(what, length) for _, what, *_, length in stretches if not what.startswith("Waited")]
    assert [length for _, length in runs] == ["42 s", "110 s"]
    assert runs[0][0].startswith("The run was preempted for a user with a better priority")
    # From 01:42:25, when it was submitted, to 01:45:28.
    assert sum(int(stretch[-1].removesuffix(" s")) for stretch in stretches) == 183


def test_an_id_that_two_schedds_share_offers_both(read):
    page = read("/jobs/2.0?pool=two-schedds")
    assert [line for line in page.lines if line.startswith("2.0")] == [
        f"2.0 | job of cms001 at two-schedds · {AP2}",
        f"2.0 | job of bio002 at two-schedds · {CM}",
    ]
    [_, second] = [link for link in page.links if link.startswith("/jobs/2.0")]
    assert "2.0 never ran." in read(second).text


def test_a_user_has_their_jobs_by_state_and_reason(read):
    page = read("/users/student2?pool=accounting&only=failed")
    assert {"✕ failed | signal 11 | 1", "✕ failed | status 1 | 1"} <= set(page.lines)
    assert "all 4 failed 2 removed 2" in page.text
    assert [link for link in page.links if link.startswith("/jobs/")] == [
        "/jobs/10.0?pool=accounting",
        "/jobs/9.0?pool=accounting",
    ]


def test_a_long_list_is_paged(read):
    first = read("/users/many")
    [following] = [link for link in first.links if "page=2" in link]
    jobs = [link for page in (first, read(following)) for link in page.links if "/jobs/" in link]
    assert jobs == [f"/jobs/{cluster}.0?pool=made-up" for cluster in reversed(range(100, 130))]
    assert "1\N{EN DASH}25 of 30" in first.text


def test_a_machine_has_its_runs_and_failures(read):
    page = read("/machines/wn02?pool=accounting&only=failed")
    failed = [line.split(" | ")[0] for line in page.lines if "✕ failed" in line]
    assert sorted(failed) == ["10.0", "12.0", "12.0", "12.0", "2.0", "9.0"]


def test_a_dag_has_each_run_its_nodes_and_the_failed_scripts_output(read):
    page = read("/dags/bio001/cleanup.dag?only=1")
    assert "Nodes in run 1 of 2 State ✕ failed Owner bio001" in page.text
    nodes = [line for line in page.lines if line.startswith(("process", "download", "metrics"))]
    assert nodes[0].startswith("process critical path ✕ failed")
    assert nodes[0].endswith("its POST script exited with status 1; 2 attempts")
    assert nodes[1].startswith("download critical path ✓ done")
    assert nodes[2] == "metrics \N{EN DASH} futile"
    assert "rm: cannot remove '/srv/pool/nfs/input.dat': Permission denied" in page.text
    # The node's job leads back to its DAG.
    [job, *_] = [link for link in page.links if link.startswith("/jobs/") and ".0" not in link]
    assert "DAG cleanup.dag Node process" in read(job).text


def test_a_dag_that_never_had_nodes_says_why(read):
    assert "DAGMan could not parse its files" in read("/dags/garbled.dag").text


def test_a_weeks_report_comes_as_csv(client):
    week = "from=2026-12-14T06:00Z&to=2026-12-21T06:00Z"
    response = client.get(f"/reports/usage.csv?pool=accounting&{week}")
    assert response.headers["Content-Disposition"].startswith("attachment")
    groups = [row for row in csv.DictReader(io.StringIO(response.text)) if row["level"] == "group"]
    assert {row["acct_group"]: round(float(row["core_hours"]) * 3600) for row in groups} == {
        "group_cms": 456, "group_cdf": 108, "group_other": 100, "<none>": 18,
    }  # fmt: skip


@pytest.mark.parametrize(
    ("address", "near"),
    [
        ("/users/cms01", "/users/cms001"),
        ("/groups/group_cfd", "/groups/group_cdf"),
        ("/machines/wn1", "/machines/wn01.example.org"),
        ("/jobs/131.0", "/jobs/129.0"),
        ("/search?q=outcome.dga", "outcomes.dag"),
        ("/?pool=starvatoin", "/?pool=starvation"),
    ],
)
def test_an_unknown_name_gets_near_matches(read, address, near):
    assert [link for link in read(address, 404).links if near in link]


@pytest.mark.parametrize(
    ("address", "status", "message"),
    [
        ("/?from=yesterday", 400, "'yesterday' is not an ISO time"),
        ("/?from=2026-12-25&to=2026-12-24", 400, "'to' must be later than 'from'"),
        ("/?to=2026-12-24", 400, "needs a start"),
        ("/?last=0d", 400, "not a length like"),
        ("/reports?week=2026-W54", 400, "2026 has no week 54"),
        ("/reports?week=2026-W52&month=2026-12", 400, "only one of"),
        ("/dags?page=-1", 400, "1 or more"),
        ("/nowhere", 404, "no page at this address"),
        ("/jobs/99999999999999999999.x", 404, "no such job"),
    ],
)
def test_bad_input_gets_a_plain_message(read, address, status, message):
    assert message in read(address, status).text


def test_a_database_that_is_missing_empty_or_damaged(db, logs):
    client = client_of(db)
    response = client.get("/")
    assert (response.status_code, "there is no database at" in response.text) == (503, True)
    load(db, logs)
    assert "Nothing has been loaded yet" in client.get("/").text
    assert [client.get(each).status_code for each in ("/dags", "/users/ana")] == [200, 404]
    db.write_text("not a database" * 1000)
    assert "cannot open the database" in client.get("/dags").text
    guarded = client_of(db, web_user_header="X-Remote-User")
    response = guarded.get("/dags", headers={"X-Remote-User": "ana"})
    assert (response.status_code, str(db) in response.text) == (503, False)


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("pool.example.org", 200), ("POOL.example.org:8443", 200), ("[::1]:9820", 200),
        ("example.org", 400), ("pool.example.org.example.net", 400), ("localhost@example.net", 400),
    ],
)  # fmt: skip
def test_only_its_own_host_names_are_served(db, host, status):
    client = client_of(db, web_url="https://pool.example.org/")
    assert client.get("/static/pages.css", headers={"Host": host}).status_code == status


def test_nothing_can_be_posted(client):
    assert client.post("/search").status_code == 405


def test_settings_that_would_show_too_much_are_refused(db, tmp_path):
    assert "web_public = true" in failure("web", "--db", db, "--listen", "0.0.0.0:0")
    (config := tmp_path / "poolwatch.toml").write_text('web_admins = ["root"]\nweb_public = true')
    assert "need web_user_header" in failure("web", "--config", config)
    config.write_text('web_user_header = "X-Remote-User"')
    assert "set web_secret_file" in failure("web", "--config", config)
