"""Tells who a request is from. What that viewer then sees is up to answers/pages/sight.py."""

import hmac
import os
import re
from urllib.parse import urlsplit

from werkzeug.datastructures import Headers
from werkzeug.exceptions import BadRequest, Forbidden
from werkzeug.wrappers import Request

from poolwatch.answers.pages.question import Viewer
from poolwatch.ingest.follow.log_file import user_name
from poolwatch.settings.web import WebSettings
from poolwatch.web.peer import peer_uid

SECRET_HEADER = "X-Poolwatch-Secret"


class Gate:
    def __init__(self, settings: WebSettings, listen_host: str, secret: str | None) -> None:
        self._settings, self._secret = settings, secret
        public_host = urlsplit(settings.web_url or "").hostname
        self._hosts = {"localhost", "127.0.0.1", "::1", listen_host.lower(), public_host}

    def check_host(self, headers: Headers) -> None:
        """Another site can point its name at this address, and have a browser read the pages."""
        host = re.fullmatch(r"(?:\[(.+)\]|([^:]+))(?::\d+)?", headers.get("Host", ""))
        if not host or (host[1] or host[2]).lower() not in self._hosts:
            raise BadRequest("These pages are not served under that host name. Set web_url to it.")

    def viewer(self, request: Request) -> Viewer:
        settings, headers = self._settings, request.headers
        if self._secret and not hmac.compare_digest(
            _bytes(headers, SECRET_HEADER), self._secret.encode()
        ):
            raise Forbidden("Open these pages through the site's proxy.")
        if settings.web_user_header:
            login = _bytes(headers, settings.web_user_header).decode(errors="replace").strip()
            if not login:
                raise Forbidden("Nobody is signed in. Open these pages through the site's proxy.")
            return self._signed_in(login)
        if settings.web_public or self._secret:
            return Viewer(is_admin=True)
        if (uid := peer_uid(request.environ)) is None:
            raise Forbidden("These pages are for the accounts of the host that serves them.")
        if uid in (0, os.geteuid()):
            return Viewer(is_admin=True)
        return self._signed_in(user_name(uid))

    def _signed_in(self, login: str) -> Viewer:
        return Viewer(
            login=login,
            is_admin=login in self._settings.web_admins,
            leads=[each.group for each in self._settings.web_leaders if login in each.users],
        )


def _bytes(headers: Headers, name: str) -> bytes:
    """WSGI hands over each byte of a header as one character."""
    return headers.get(name, "").encode("latin-1", errors="replace")
