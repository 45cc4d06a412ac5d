"""Each page on 20 million stored events, asked of a running service as each kind of viewer."""

import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

from benchmarks.measure import POOLWATCH, RUNS, row, scratch
from benchmarks.stored_pool import SITE
from poolwatch.api import sql

SUBJECTS = """
select
    owner, acct_group, cluster_id || '.' || proc_id as job, machine,
    (select arg_max(dag, ended_at) from dags where status = 'failed') as dag
from runs
where stopped_by = 'exit' and acct_group != '<none>'
order by counted_until desc
limit 1
"""

SECRET = "only for a benchmark"


def measure(db: Path, size: str) -> None:
    [own] = sql(SUBJECTS, db=db).to_pylist()
    viewers = "admin", "leader", own["owner"]
    # Each page's address, its limit, and who asks for it. The generated DAGs have no owners.
    pages = {
        "The first page": ("/", "1 s", viewers),
        "A group's page": (f"/groups/{own['acct_group']}", "1 s", viewers[:2]),
        "A user's page": (f"/users/{own['owner']}", "1 s", viewers),
        "A job's page": (f"/jobs/{own['job']}", "1 s", viewers),
        "A machine's page": (f"/machines/{own['machine']}", "1 s", viewers),
        "The list of DAGs": ("/dags", "1 s", viewers),
        "A DAG's page": (f"/dags?dag={quote(own['dag'])}", "1 s", viewers[:1]),
        "A search": ("/search?q=wn", "1 s", viewers),
        "A week's report": ("/reports", "1 s", viewers[:2]),
        "What limited the pool": ("/pool", "1 s", viewers[:1]),
        "The list of users": ("/users", "1 s", viewers[:2]),
        "The requests to change": ("/requests", "1 s", viewers),
    }
    (no_logs := scratch() / "no-logs").mkdir()
    (settings := scratch() / "pages.toml").write_text(
        f'db = "{db}"\ntimezone = "UTC"\nschedd = "{SITE.schedd}"\n'
        'web_user_header = "X-Remote-User"\nweb_admins = ["admin"]\nweb_secret_file = "secret"\n'
        f'web_leaders = [{{group = "{own["acct_group"]}", users = ["leader"]}}]'
    )
    settings.with_name("secret").write_text(SECRET)
    with _serving(settings, "run", no_logs), _serving(settings, "web") as url:
        for what, (address, must, logins) in pages.items():
            admin, *others = (_seconds(url + address, login) for login in logins)
            against = f"for a leader or a user: {max(others):.2f} s" if others else ""
            row(f"{what}, {size}", f"{admin:.2f} s", against, "", must)


@contextmanager
def _serving(settings: Path, *words: object) -> Iterator[str]:
    command = POOLWATCH, *words, "--config", settings, "--listen", "127.0.0.1:0"
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as process:
        try:
            announcement = next(line for line in process.stderr or () if "serving" in line)
            yield announcement.split()[-1].removesuffix("/")
        finally:
            process.terminate()


def _seconds(url: str, login: str) -> float:
    samples = []
    for _ in range(RUNS):
        started = time.perf_counter()
        build_opener(ProxyHandler({})).open(
            Request(url, headers={"X-Remote-User": login, "X-Poolwatch-Secret": SECRET})
        ).read()
        samples.append(time.perf_counter() - started)
    return statistics.median(samples)
