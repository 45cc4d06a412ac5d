"""The routes. Each puts one question to the database, and fills a template with the answer."""

import json
import logging
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from flask import Flask, Response, g, redirect, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, ServiceUnavailable
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from poolwatch.answers.pages.question import Topic
from poolwatch.answers.requests import PageRequest
from poolwatch.database.client import ask
from poolwatch.parsers.errors import ExplainedError
from poolwatch.web import addresses
from poolwatch.web.gate import Gate
from poolwatch.web.rendering import render

Row = dict[str, Any]

# A service answers four queries at once. This leaves room for commands.
MAX_QUESTIONS_AT_ONCE = 2
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self';"
    " form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
DOWNLOADS = {"csv": "text/csv", "html": "text/html"}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Site:
    db: Path
    zone: ZoneInfo
    variables: dict[str, str]
    gate: Gate
    url: str | None
    # The steps of the command `report`, so that a download is the very same file.
    word_report: Callable[[Row], Row]
    write_report: Callable[[Row, str], str]


class Pages:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._turns = threading.Semaphore(MAX_QUESTIONS_AT_ONCE)

    def admit(self) -> None:
        self._site.gate.check_host(request.headers)
        # The page that refuses a stranger needs the style sheet too.
        if request.endpoint != "static":
            g.viewer = self._site.gate.viewer(request)

    def show(self, topic: Topic, name: str = "") -> ResponseReturnValue:
        return self._page(self._answer(topic, name))

    def search(self) -> ResponseReturnValue:
        if not (wanted := addresses.arguments().get("q")):
            return redirect(addresses.of("pool", ""))
        answer = self._answer("search", wanted)
        if answer["view"] == "choices" and answer["choices"]["total"] == 1:
            [only] = answer["choices"]["rows"]
            return redirect(addresses.of(only["kind"], only.get("dag") or only["name"]))
        return self._page(answer)

    def dags(self) -> ResponseReturnValue:
        name = addresses.arguments().get("dag")
        return self.show("dag", name) if name else self.show("dags")

    def report(self, form: str | None = None) -> ResponseReturnValue:
        answer = self._answer("report", addresses.arguments().get("group", ""))
        if answer["view"] != "report":
            return self._page(answer)
        report = self._site.word_report(answer["report"])
        if not form:
            return self._page(answer | {"report": report, "when": addresses.period_of(report)})
        whose = report["user"] or report["group"] or report["pool"] or "pool"
        name = re.sub(r"[^A-Za-z0-9_.-]+", "-", f"{whose} {report['period']['label']}")
        return Response(
            self._site.write_report(report, form),
            mimetype=DOWNLOADS[form],
            headers={"Content-Disposition": f'attachment; filename="usage-{name}.{form}"'},
        )

    def refusal(self, error: HTTPException) -> ResponseReturnValue:
        status = HTTPStatus(error.code or HTTPStatus.INTERNAL_SERVER_ERROR)
        message = {
            HTTPStatus.NOT_FOUND: "There is no page at this address.",
            HTTPStatus.METHOD_NOT_ALLOWED: "These pages can only be read.",
            HTTPStatus.INTERNAL_SERVER_ERROR: "This page failed. poolwatch's log says why.",
        }.get(status, error.description)
        page = {
            "view": "refusal",
            "status": status,
            "message": message,
            "has_form": isinstance(error, addresses.BadPeriod),
        }
        return render(page, g.get("viewer"), self._site.zone), status

    def _answer(self, topic: Topic, name: str) -> Row:
        site = self._site
        question = addresses.question(topic, name, g.viewer, site.zone)
        asked = PageRequest(question=question, variables=site.variables | {"zone": site.zone.key})
        try:
            with self._turns:
                answer: Row = json.loads(b"".join(ask(site.db, asked)))
        except (ExplainedError, OSError) as error:
            log.error("%s: %s", request.path, error)
            # The reason can name files, and quote anybody's data.
            reason = f" The reason: {error}." if g.viewer.is_admin else ""
            raise ServiceUnavailable(
                f"The database did not answer. Try again in a moment.{reason}"
            ) from None
        return answer

    def _page(self, answer: Row) -> ResponseReturnValue:
        is_missing = answer["view"] == "missing" and answer["kind"] != "no_jobs"
        status = HTTPStatus.NOT_FOUND if is_missing else HTTPStatus.OK
        return render(answer, g.viewer, self._site.zone), status


def make_app(site: Site) -> Flask:
    app, pages = Flask(__name__), Pages(site)
    app.before_request(pages.admit)
    app.after_request(_guarded)
    app.register_error_handler(HTTPException, pages.refusal)
    for topic, rule in {
        "overview": "/",
        "job": "/jobs/<name>",
        "user": "/users/<path:name>",
        "group": "/groups/<path:name>",
        "machine": "/machines/<path:name>",
        "dag": "/dags/<path:name>",
        "pool": "/pool",
        "requests": "/requests",
        "groups": "/groups",
        "users": "/users",
        "machines": "/machines",
    }.items():
        app.add_url_rule(rule, topic, pages.show, defaults={"topic": topic}, strict_slashes=False)
    app.add_url_rule("/search", "search", pages.search)
    app.add_url_rule("/dags", "dags", pages.dags, strict_slashes=False)
    app.add_url_rule("/reports", "reports", pages.report, strict_slashes=False)
    app.add_url_rule(f"/reports/usage.<any({', '.join(DOWNLOADS)}):form>", "download", pages.report)
    if prefix := urlsplit(site.url or "").path:
        # The pages answer under the path of web_url, and also without it.
        app.wsgi_app = DispatcherMiddleware(app.wsgi_app, {prefix: app.wsgi_app})  # type: ignore[method-assign]
    return app


def _guarded(response: Response) -> Response:
    response.headers.update(HEADERS)
    # A page is for one viewer, and for this moment.
    response.headers.setdefault("Cache-Control", "no-store")
    return response
