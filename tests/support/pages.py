"""Recorded pools behind the pages, and ways to read a page."""

import re
import shutil
from html.parser import HTMLParser

from poolwatch.cli.serving_pages import site_of
from poolwatch.settings.site import Settings
from poolwatch.web.app import make_app
from tests.support import CAPTURES, DATA, event_log_header, job_event, load_apart, submitted
from tests.support.pools import source, written

CM, AP2 = "cm.example.org", "ap2@cm.example.org"
# It would run, load a picture or end an attribute, if any page took it for HTML.
MARKUP = "<img/src=x/onerror=alert(1)><b>'&amp;"
MARKUP_USER = "<u>eve"
MARKUP_MACHINE = "<s>wn"


def load_site(folder):
    """Each pool has its capture's name, but for `made-up` and `marked`."""
    two = CAPTURES / "two-schedds"
    sources = [
        source(CAPTURES / "starvation/log", "starvation", CM),
        source(CAPTURES / "post-script", "post-script", CM),
        source(CAPTURES / "accounting/log", "accounting", CM, "America/Chicago"),
        source(CAPTURES / "preempt-limits/log", "preempt-limits", CM, "America/Chicago"),
        source(two / "log", "two-schedds", CM),
        source(two / "ap2", "two-schedds", AP2),
        written(folder, "made-up", {"EventLog": _made_up_jobs()}),
        source(DATA / "dag-endings/23.9/garbled.dag.dagman.out", "marked"),
        source(_made_up_dag(folder), "marked"),
    ]
    return load_apart(folder / "pool.duckdb", sources)


def _made_up_jobs():
    """Job 1 has markup wherever a user can put it. Job 2's id is used by ana, and then by bo."""

    def owned(cluster, when, owner, group=None):
        ad = f'Owner = "{owner}"' + (f'\nAccountingGroup = "{group}.{owner}"' if group else "")
        text = f"Job ad information event triggered.\nTriggerEventTypeNumber = 0\n{ad}"
        return submitted(cluster, when) + job_event(28, cluster, when, text)

    def removed(cluster, when, reason):
        return job_event(9, cluster, when, f"Job was aborted.\n\t{reason}")

    executing = f"Job executing on host: <192.0.2.7:9618>\n\tSlotName: slot1@{MARKUP_MACHINE}"
    return "".join(
        [
            event_log_header(1),
            owned(1, 1, MARKUP_USER),
            job_event(1, 1, 5, executing),
            job_event(12, 1, 20, f"Job was held.\n\t{MARKUP}\n\tCode 3 Subcode 0"),
            owned(2, 30, "ana", "lab"),
            removed(2, 40, "for the sake of other jobs in /home/bo (by user bo)"),
            owned(3, 50, "ana", "other"),
            removed(3, 60, "elsewhere"),
            *(owned(cluster, 60 + cluster, "many") for cluster in range(100, 130)),
            owned(2, 7200, "bo", "other"),
            removed(2, 7300, "a private matter"),
        ]
    )


def _made_up_dag(folder):
    """The recorded DAG whose script fails, with markup in that script's output."""
    (home := folder / "marked").mkdir()
    recorded = CAPTURES / "post-script/home/bio001"
    for name in "cleanup.dag", "cleanup.dag.dagman.out":
        shutil.copy(recorded / name, home)
    output = (recorded / "cleanup.debug").read_text().replace("Permission denied", MARKUP)
    (home / "cleanup.debug").write_text(output)
    return home


def client_of(db, **settings):
    """The pages, in the test's own process. With a user header, it sends the proxy's secret."""
    is_behind_proxy = "web_user_header" in settings and "web_secret_file" not in settings
    if is_behind_proxy:
        (secret := db.with_name("proxy-secret")).write_text("ours")
        settings["web_secret_file"] = secret
    settings["web_public"] = "web_user_header" not in settings
    client = make_app(site_of(Settings(db=db, timezone="UTC", **settings))).test_client()
    if is_behind_proxy:
        client.environ_base["HTTP_X_POOLWATCH_SECRET"] = "ours"
    return client


class Page(HTMLParser):
    """What a reader sees of some HTML: its text, the rows of its tables and lists, and its links."""

    def __init__(self, html):
        super().__init__()
        self.links, self._parts = [], []
        self.feed(html)
        lines = (" ".join(line.split()) for line in "".join(self._parts).split("\0"))
        self.lines = [re.sub(r"^[\s|]+|[\s|]+$", "", line) for line in lines if line]
        self.text = " ".join(self.lines)

    def handle_starttag(self, tag, attributes):
        self._parts.append({"tr": "\0", "li": "\0", "td": " | ", "a": ""}.get(tag, " "))
        if tag == "a":
            self.links.append(dict(attributes)["href"])

    def handle_endtag(self, tag):
        self._parts.append("\0" * (tag in ("tr", "li")))

    def handle_data(self, data):
        self._parts.append(data)
