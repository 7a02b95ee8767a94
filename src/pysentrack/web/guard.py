"""Admits only the requests of the page itself, and tells the browser to load nothing else."""

import re
import secrets
import socket
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")


def new_token() -> str:
    return secrets.token_hex(16)


class Guard:
    """Middleware that checks each request's Host, Origin and token.

    The token is the first part of every path. A cookie would also go to every other server on this machine, since
    cookies ignore ports. The Host may have any port, as it does at the near end of a tunnel.
    """

    def __init__(self, app: ASGIApp, token: str, public_host: str | None) -> None:
        """`public_host` is the address that the server listens on, unless that is loopback."""
        self._app, self._token, self._is_public = app, token, public_host is not None
        own_names = (public_host.lower(), socket.gethostname().lower()) if public_host is not None else ()
        self._names = {"localhost", *own_names}
        self.ticket = new_token()
        """Leads to the page once. It is for a browser's command line, which other users of the machine can read."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._own_response(scope) or self._app)(scope, receive, send_with_headers)

    def _own_response(self, scope: Scope) -> Response | None:
        headers, first_part = Headers(scope=scope), scope["path"].removeprefix("/").partition("/")[0].encode()
        host = headers.get("host", "")
        if not self._is_ours(host):
            return PlainTextResponse("This server does not answer to that host name.", 403)
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("This server answers only its own page.", 403)
        if secrets.compare_digest(first_part, self.ticket.encode()):
            self.ticket = new_token()
            return RedirectResponse(f"/{self._token}/")
        if not secrets.compare_digest(first_part, self._token.encode()):
            return PlainTextResponse("Open the whole address that `pysentrack serve` printed.", 403)
        return None

    def _is_ours(self, host: str) -> bool:
        if not (parts := _HOST.fullmatch(host.lower())):
            return False
        name = parts[1] or parts[2]
        try:
            # Another site can point a name of its own at this machine, but not a number.
            return ip_address(name).is_loopback or self._is_public
        except ValueError:
            return name in self._names
