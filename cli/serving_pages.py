"""The web command."""

import logging
from contextlib import closing
from ipaddress import ip_address

from poolwatch.cli import reporting
from poolwatch.cli.wiring import zone_of
from poolwatch.parsers.errors import ExplainedError
from poolwatch.service.loop import Service
from poolwatch.service.routes import HttpServer
from poolwatch.settings.site import Settings, text_of
from poolwatch.web.app import Site, make_app
from poolwatch.web.gate import Gate

log = logging.getLogger(__name__)


def serve(settings: Settings) -> None:
    host = settings.web_listen.host
    if not (_is_loopback(host) or settings.web_user_header or settings.web_public):
        raise ExplainedError(
            f"on {host}, anyone who can connect would see every user's jobs; set web_user_header"
            " behind a proxy that signs people in, or web_public = true"
        )
    service = Service()
    with closing(HttpServer(make_app(site_of(settings)), settings.web_listen)) as server:
        service.in_background("HTTP server", server.serve)
        log.info("serving %s/", server.url)
        if not settings.db.exists():
            log.warning("there is no database at %s yet; `poolwatch load` makes one", settings.db)
        service.wait()


def site_of(settings: Settings) -> Site:
    if settings.web_user_header and not settings.web_secret_file:
        raise ExplainedError(
            "with web_user_header alone, whoever reaches the port can claim to be an administrator;"
            " set web_secret_file, and have the proxy send its text in X-Poolwatch-Secret"
        )
    secret = None
    if settings.web_secret_file and not (secret := text_of(settings.web_secret_file).strip()):
        raise ExplainedError(f"web_secret_file: {settings.web_secret_file} is empty")
    return Site(
        db=settings.db,
        zone=zone_of(settings),
        variables=settings.for_views,
        gate=Gate(settings, settings.web_listen.host, secret),
        url=settings.web_url,
        word_report=reporting.worded,
        write_report=reporting.render,
    )


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
