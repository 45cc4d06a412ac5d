"""The pages in Chromium."""

import json
import time

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support import ANY_PORT, Process, eventually, require
from tests.support.kafka_node import free_port
from tests.support.monitoring import Player, get, prometheus, recorded, webhook
from tests.support.pages import MARKUP, MARKUP_MACHINE, MARKUP_USER

LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def web(site_db, tmp_path_factory):
    log = tmp_path_factory.mktemp("web") / "web.txt"
    process = Process(log, "web", "--db", site_db, "--timezone", "UTC", *ANY_PORT)
    yield process
    process.kill()


@pytest.fixture(scope="module")
def tab(browser, web):
    return browser.new_page(base_url=web.url, viewport=LAPTOP)


def search(tab, words):
    tab.get_by_role("searchbox").fill(words)
    with tab.expect_navigation():
        tab.get_by_role("searchbox").press("Enter")


def check_accessibility(tab):
    """Wholly on a light laptop. What a dark phone can change is the contrast and the width."""
    results = Axe().run(tab)
    assert results.violations_count == 0, results.generate_report()
    tab.emulate_media(color_scheme="dark")
    tab.set_viewport_size(PHONE)
    dark = tab.evaluate("axe.run({runOnly: ['color-contrast', 'link-in-text-block']})")
    assert dark["violations"] == []
    assert tab.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    tab.emulate_media(color_scheme="light")
    tab.set_viewport_size(LAPTOP)


@pytest.mark.parametrize(
    ("words", "choice", "heading", "says"),
    [
        ("12.0", "accounting", "12.0", "12.0 failed with status 1"),
        ("Student2", None, "student2", "2 failed"),
        ("group_idle", None, "group_idle", "did not starve"),
        ("wn03", None, "wn03.example.org", "had 3 runs"),
        ("outcomes.dag", None, "outcomes.dag", "Node pre_fails failed"),
    ],
)
def test_search_leads_to_each_kind_of_page(tab, words, choice, heading, says):
    tab.goto("/nowhere")
    search(tab, words)
    if choice:
        check_accessibility(tab)
        tab.get_by_role("row").filter(has_text=choice).get_by_role("link", name=words).click()
    expect(tab.get_by_role("heading", level=1)).to_have_text(heading)
    expect(tab.locator(".lead")).to_contain_text(says)
    tab.get_by_text("Evidence:").first.click()
    expect(tab.locator("samp").first).to_be_visible()
    check_accessibility(tab)


@pytest.mark.parametrize(
    "address",
    ["/?pool=starvation", "/dags", "/reports?week=2026-W52&group=group_cdf", "/users/cms"],
)
def test_the_other_pages_are_accessible(tab, address):
    tab.goto(address)
    check_accessibility(tab)


def test_colour_is_never_the_only_sign(tab):
    """Each kind of time has a pattern of its own, and each piece of a bar has its words."""
    tab.goto("/jobs/1.2?pool=preempt-limits")
    pieces = tab.locator(".life rect").evaluate_all(
        """pieces => pieces.map(piece => {
            const pattern = getComputedStyle(piece).fill.match(/#[\\w-]+/);
            const strokes = pattern && document.querySelector(`${pattern[0]} path`);
            return [piece.classList[0], strokes && strokes.getAttribute("d"), piece.textContent];
        })"""
    )
    strokes = {kind: strokes for kind, strokes, _ in pieces}
    assert set(strokes) == {"routine", "wait", "failed", "run"}
    assert len(set(strokes.values())) == len(strokes)
    rows = tab.locator("#stretches tbody tr").all_text_contents()
    for (*_, words), row in zip(pieces, rows, strict=True):
        assert words.rpartition(", ")[0] in row


@pytest.mark.parametrize(
    ("address", "texts"),
    [
        ("/?pool=made-up", [MARKUP, MARKUP_USER]),
        ("/jobs/1.0?pool=made-up", [MARKUP, MARKUP_USER, MARKUP_MACHINE]),
        ("/dags/marked/cleanup.dag", [MARKUP]),
        (f"/machines/{MARKUP_MACHINE}", [MARKUP, MARKUP_USER, MARKUP_MACHINE]),
        (f"/users/{MARKUP_USER}", [MARKUP, MARKUP_USER]),
        ("/?from=<u>then", ["<u>then"]),
    ],
)
def test_markup_stays_text(tab, address, texts):
    policy = tab.goto(address).headers["content-security-policy"]
    assert policy.startswith("default-src 'none'; style-src 'self';")
    assert "unsafe" not in policy
    shown = tab.locator("main").inner_text()
    assert [text for text in texts if text not in shown] == []
    assert tab.locator("main :is(img, u, s), script, [style]").count() == 0


def test_an_alerts_link_leads_to_the_cause_without_script(browser, start, db, tmp_path):
    """From logs through `run` and Prometheus. The pages ask that service, which holds the file."""
    require("prometheus", "prometheus")
    # group_cdf's starvation is slowed twentyfold, to pass 30 minutes, and lasts until now.
    now, until = int(time.time()) - 60, "11:46:30"
    Player(
        "starvation", ["log/*"], tmp_path / "logs", lambda at: now + 20 * (at - recorded(until))
    ).play(until)
    address = f"127.0.0.1:{free_port()}"
    (config := tmp_path / "poolwatch.toml").write_text(
        f'paths = ["logs"]\ntimezone = "UTC"\npool = "a & b"\ndb = "{db}"\n'
        f'web_listen = "{address}"\nweb_url = "http://{address}/pages"'
    )
    service, web = start("run", "--config", config, *ANY_PORT), start("web", "--config", config)
    targets = [service.url.removeprefix("http://")]

    with webhook() as (url, _), prometheus(tmp_path, url.removeprefix("http://"), targets) as api:

        def link():
            alerts = json.loads(get(api, "/api/v1/alerts"))["data"]["alerts"]
            own = (each for each in alerts if each["labels"].get("group") == "group_cdf")
            return next((each["annotations"]["page_url"] for each in own), "")

        eventually(lambda: link().startswith(web.url))
        page_url = link()

    tab = browser.new_page(java_script_enabled=False)
    tab.goto(page_url)
    assert "is starving" in tab.locator(".lead").inner_text()
    assert "because the pool was full" in tab.locator(".lead").inner_text()
    tab.locator("#holders").get_by_role("link", name="cms001").click()
    assert "removed 12" in tab.locator("#jobs").inner_text()
    tab.goto(f"{web.url}/users/student1")
    assert "group at its limit" in tab.locator("#jobs").inner_text()
    web.stop()
