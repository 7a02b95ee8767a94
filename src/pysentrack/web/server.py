"""Listens on a port, and serves the page for one folder."""

import socket
from ipaddress import ip_address
from pathlib import Path

import uvicorn

from pysentrack.errors import InputError
from pysentrack.lexicon import LexiconSource
from pysentrack.loading import Loader
from pysentrack.web.guard import Guard, new_token
from pysentrack.web.review import Review
from pysentrack.web.routes import application

_PATIENCE = 2
"""The seconds for which a server that is stopping waits for requests to finish."""


class PageServer:
    """The server of one folder. It listens from the moment that it is made, and answers once it runs.

    >>> server = PageServer(Path("archive"), Loader())
    >>> print(server.address)
    >>> server.run()
    """

    def __init__(
        self, folder: Path, loader: Loader, lexicon: LexiconSource = None, host: str = "127.0.0.1", port: int = 0
    ) -> None:
        self._review = Review(folder, loader, lexicon)
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            self._socket = socket.create_server((host, port), family=family)
        except OSError as error:
            raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}; choose another") from None
        # Otherwise the body of a response may wait 40 ms for its headers to be acknowledged.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        bound, port = self._socket.getsockname()[:2]
        self.is_private, token = ip_address(bound).is_loopback, new_token()
        name = socket.gethostname() if ip_address(bound).is_unspecified else f"[{bound}]" if ":" in bound else bound
        guard = Guard(application(self._review, token), token, None if self.is_private else host)
        self.address = f"http://{name}:{port}/{token}/"
        self.address_for_one_visit = f"http://{name}:{port}/{guard.ticket}"
        self._server = uvicorn.Server(
            uvicorn.Config(
                guard,
                ws="none",
                lifespan="off",
                log_config=None,
                access_log=False,
                proxy_headers=False,
                timeout_graceful_shutdown=_PATIENCE,
            )
        )

    def run(self) -> None:
        """Indexes the clips in the background, and answers requests until it is interrupted or stopped."""
        self._review.shelf.start_indexing()
        try:
            self._server.run([self._socket])
        finally:
            self._review.shelf.stop_indexing(wait=_PATIENCE)

    def stop(self) -> None:
        self._server.should_exit = True
