import json
from contextlib import contextmanager
from http.client import HTTPConnection
from threading import Thread
from time import monotonic, sleep
from urllib.parse import urlencode, urlsplit

import pytest

from pysentrack.loading import Loader
from pysentrack.web.server import PageServer


class Client:
    """Makes requests to one server that a test has started."""

    def __init__(self, server):
        self.server, self.address = server, urlsplit(server.address)

    def raw(self, path, body=None, headers=()):
        connection = HTTPConnection(self.address.hostname, self.address.port)
        connection.request("GET" if body is None else "POST", path, body, dict(headers))
        with connection.getresponse() as response:
            response.content = response.read()
        connection.close()
        return response

    def fetch(self, name, /, **query):
        return self.raw(f"{self.address.path}api/{name}?{urlencode(query)}")

    def get(self, name, /, **query):
        return json.loads(self.fetch(name, **query).content)

    def post(self, name, /, **body):
        return json.loads(self.raw(f"{self.address.path}api/{name}", json.dumps(body)).content)

    def find(self, clip, sentence, **more):
        search = self.post("begin", sentence=sentence)["search"]
        return self.post("find", search=search, clip=clip, **more) | {"search": search}

    def state_once(self, is_ready=lambda indexing: not indexing["is_running"]):
        deadline = monotonic() + 60
        while not is_ready((state := self.get("state"))["indexing"]):
            assert monotonic() < deadline
            sleep(0.02)
        return state


@pytest.fixture(scope="session")
def serving():
    @contextmanager
    def serve(folder, loader=None, *, waits=True):
        server = PageServer(folder, loader or Loader(threads=1))
        thread = Thread(target=server.run)
        thread.start()
        try:
            client = Client(server)
            if waits:
                client.state_once()
            yield client
        finally:
            server.stop()
            thread.join()

    return serve
