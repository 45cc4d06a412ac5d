"""Who sees what: every route as each kind of viewer, through nginx with the shipped file."""

import base64
import http.client
import re
import ssl
import subprocess

import pytest

from poolwatch.cli import DEPLOY
from tests.support import ANY_PORT, Process, eventually, require
from tests.support.kafka_node import free_port
from tests.support.pages import Page, client_of

SETTINGS = """
timezone = "UTC"
web_url = "https://pool.example.org/poolwatch"
web_user_header = "X-Remote-User"
web_secret_file = "secret"
web_admins = ["operator"]
web_leaders = [{group = "group_cdf", users = ["leader"]}]
"""
SECRET = "a-secret-of-this-test"
LOGINS = "operator", "leader", "bio001"
# Everybody in the recorded pools.
NAMES = {
    "cms001", "cms002", "cdf001", "bio001", "bio002", "student1", "student2",
    "group_cms", "group_cdf", "group_bio", "group_other", "group_idle",
}  # fmt: skip
OWN_NAMES = {"leader": {"group_cdf", "cdf001"}, "bio001": {"bio001", "group_bio"}}
# Each address, and the status that the leader and bio001 get. The operator gets 200.
WALK = {
    "/?last=30d": (200, 200),
    "/groups/group_cdf?pool=starvation": (200, 404),
    "/groups/group_cms.prod": (404, 404),
    "/users/bio001?pool=preempt-limits": (404, 200),
    "/users/cdf001?pool=starvation": (200, 404),
    # It preempted a job of cms001.
    "/jobs/4.0?pool=preempt-limits": (404, 200),
    # cms001's on one schedd, and bio001's on the other.
    "/jobs/1?pool=two-schedds": (404, 200),
    "/machines/wn02?pool=accounting": (200, 200),
    "/pool?pool=starvation": (404, 404),
    "/groups?last=30d": (200, 200),
    "/users?last=30d": (200, 200),
    "/machines?last=30d": (200, 200),
    "/requests?last=30d": (200, 200),
    "/dags": (200, 200),
    "/dags/bio001/cleanup.dag": (404, 200),
    "/dags?dag=outcomes.dag": (404, 404),
    "/search?q=00": (302, 200),
    "/reports?week=2026-W52": (200, 200),
    "/reports/usage.csv?week=2026-W52&group=group_cms": (404, 404),
    "/static/pages.css": (200, 200),
}


class Proxy:
    def __init__(self, port, certificate, behind):
        self._port, self.behind = port, behind
        self._tls = ssl.create_default_context(cafile=certificate)

    def get(self, address, login=None, **headers):
        if login:
            headers["Authorization"] = "Basic " + base64.b64encode(f"{login}:pw".encode()).decode()
        connection = http.client.HTTPSConnection("127.0.0.1", self._port, context=self._tls)
        connection.request(
            "GET", f"/poolwatch{address}", headers={"Host": "pool.example.org"} | headers
        )
        with connection.getresponse() as response:
            return response.status, f"{response.headers}{response.read().decode()}"


@pytest.fixture(scope="module")
def proxy(site_db, tmp_path_factory):
    require("nginx", "nginx")
    require("openssl", "openssl")
    folder, port = tmp_path_factory.mktemp("nginx"), free_port()
    (folder / "poolwatch.toml").write_text(SETTINGS)
    (folder / "secret").write_text(f"{SECRET}\n")
    (folder / "poolwatch-secret").write_text(f'proxy_set_header X-Poolwatch-Secret "{SECRET}";')
    (folder / "poolwatch.htpasswd").write_text("".join(f"{name}:{{PLAIN}}pw\n" for name in LOGINS))
    certify = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=pool -addext subjectAltName=IP:127.0.0.1 -keyout pool.example.org.key -out pool.example.org.pem"
    subprocess.run(["openssl", *certify.split()], cwd=folder, check=True, capture_output=True)
    web = Process(folder / "web.txt", "web", "--config", folder / "poolwatch.toml", "--db", site_db, *ANY_PORT)  # fmt: skip
    try:
        server = (DEPLOY / "nginx/poolwatch.conf").read_text()
        server = re.sub(r"/etc/(nginx|ssl/\w+)/", f"{folder}/", server)
        server = server.replace("listen 443", f"listen 127.0.0.1:{port}")
        server = server.replace("http://127.0.0.1:9820", web.url)
        uses = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
        temporary = "".join(f"{use}_temp_path {folder}/{use};" for use in uses)
        (folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {folder}/pid; events {{}}\n"
            f"http {{ access_log off; {temporary}\n{server}}}"
        )
        with subprocess.Popen(["nginx", "-e", "stderr", "-c", folder / "nginx.conf"]) as nginx:
            try:
                proxy = Proxy(port, folder / "pool.example.org.pem", web)
                eventually(lambda: proxy.get("/")[0], 401)
                yield proxy
            finally:
                nginx.terminate()
    finally:
        web.kill()


def names_in(text):
    return {name for name in NAMES if name in text}


def test_the_walk_takes_in_every_route(db):
    routes = client_of(db).application.url_map
    walked = {routes.bind("").match(address.partition("?")[0])[0] for address in WALK}
    assert walked == {rule.endpoint for rule in routes.iter_rules()}


def test_an_administrator_sees_everybody(proxy):
    pages = {address: proxy.get(address, "operator") for address in WALK}
    assert {status for status, _ in pages.values()} == {200}
    assert names_in(str(pages.values())) == NAMES
    # So there is something to hide on the pages that the others get too.
    assert "preempting group_cms.cms001" in pages["/jobs/4.0?pool=preempt-limits"][1]
    assert "cms001" in pages["/groups/group_cdf?pool=starvation"][1]
    links = Page(pages["/?last=30d"][1]).links
    assert [link for link in links if not link.startswith(("/poolwatch/", "#"))] == []


@pytest.mark.parametrize(("number", "login"), list(enumerate(OWN_NAMES)))
def test_nobody_else_finds_anothers_name(proxy, number, login):
    pages = {address: proxy.get(address, login) for address in WALK}
    assert {address: status for address, (status, _) in pages.items()} == {
        address: statuses[number] for address, statuses in WALK.items()
    }
    others = {address: names_in(text) - OWN_NAMES[login] for address, (_, text) in pages.items()}
    assert others == {address: set() for address in WALK}
    assert names_in(str(pages.values())) == OWN_NAMES[login]


def test_a_leaders_download_has_only_their_group(proxy):
    status, text = proxy.get("/reports/usage.html?week=2026-W52", "leader")
    assert (status, names_in(text)) == (200, OWN_NAMES["leader"])


def test_nobody_gets_in_without_signing_in_or_as_another(proxy):
    claim = {"X-Remote-User": "operator"}
    assert {proxy.get(address, **claim)[0] for address in WALK} == {401}
    assert proxy.get("/groups/group_idle", "bio001", **claim)[0] == 404
    # Past the proxy, there is neither its secret nor a login.
    assert proxy.behind.get("/dags")[0] == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"X-Poolwatch-Secret": SECRET},
        {"X-Poolwatch-Secret": SECRET, "X-Remote-User": " "},
        {"X-Poolwatch-Secret": "a guess", "X-Remote-User": "operator"},
    ],
)
def test_a_request_needs_both_the_secret_and_a_login(site_db, tmp_path, headers):
    (secret := tmp_path / "secret").write_text(SECRET)
    client = client_of(
        site_db, web_user_header="X-Remote-User", web_admins=["operator"], web_secret_file=secret
    )
    responses = [client.get(each, headers=headers) for each in WALK if "/static/" not in each]
    assert {response.status_code for response in responses} == {403}
    assert names_in("".join(response.text for response in responses)) == set()


@pytest.fixture(scope="module")
def read_as(site_db):
    leaders = [{"group": "LAB", "users": ["leader"]}]
    client = client_of(site_db, web_user_header="X-Remote-User", web_leaders=leaders)
    return lambda login, address: Page(client.get(address, headers={"X-Remote-User": login}).text)


def test_of_an_id_that_was_used_twice_each_sees_only_their_own_job(read_as):
    text = read_as("ana", "/jobs/2.0").text
    assert "in /home/[another user] (by user [another user])" in text
    assert "a private matter" not in text


def test_a_leader_sees_only_the_part_of_a_user_that_is_in_the_group(read_as):
    page = read_as("leader", "/users/ana")
    assert [link for link in page.links if link.startswith("/jobs/")] == ["/jobs/2.0?pool=made-up"]
    assert "elsewhere" not in page.text
    assert "has had 2 jobs" not in page.text
    # There is a group named `other`, but here that is just a word.
    assert "for the sake of other jobs" in page.text
