"""Maps HTTP to the methods of a `Review`. A request's arguments are checked against the method's annotations."""

import inspect
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from pysentrack.errors import InputError
from pysentrack.web.review import Review

_PAGE = Path(__file__).with_name("page")
_SHARED_WITH_THE_REPORT = Path(__file__).parents[1] / "batch" / "page"


def application(review: Review, token: str) -> Starlette:
    def frame(**arguments: Any) -> Response:  # noqa: ANN401
        return Response(review.frame(**arguments), media_type="image/jpeg", headers={"cache-control": "max-age=600"})

    def export(**arguments: Any) -> Response:  # noqa: ANN401
        # If the export fails, the folder is removed when this object is freed.
        scratch = TemporaryDirectory()
        path = review.export(Path(scratch.name), **arguments)
        return FileResponse(path, filename=path.name, background=BackgroundTask(scratch.cleanup))

    reads = review.state, review.words, review.understand, review.hit, review.reel, review.zones, review.marks
    searches = review.begin, review.find, review.describe
    changes = review.index, review.change_zone, review.mark, review.learn, review.undo
    routes = [
        *(_route("GET", method.__name__, method) for method in reads),
        *(_route("POST", method.__name__, method) for method in (*searches, *changes)),
        _route("GET", "frame", review.frame, frame),
        _route("GET", "export", partial(review.export, Path()), export),
        Mount("/shared", StaticFiles(directory=_SHARED_WITH_THE_REPORT)),
        Mount("/", StaticFiles(directory=_PAGE, html=True)),
    ]
    return Starlette(routes=[Mount(f"/{token}", routes=routes)])


def _route(
    verb: str, name: str, method: Callable[..., object], respond: Callable[..., Response] | None = None
) -> Route:
    """GET takes `method`'s arguments from the query, and POST from JSON. `respond` is for results that are not JSON."""
    fields = [
        (one.name, one.annotation, msgspec.NODEFAULT if one.default is one.empty else one.default)
        for one in inspect.signature(method).parameters.values()
    ]
    schema = msgspec.defstruct(name, fields)

    def answer(given: dict[str, str] | bytes) -> Response:
        try:
            checked = (
                msgspec.json.decode(given, type=schema)
                if isinstance(given, bytes)
                else msgspec.convert(given, schema, strict=False)
            )
            arguments = msgspec.structs.asdict(checked)
            return respond(**arguments) if respond else _json(method(**arguments))
        except (InputError, msgspec.DecodeError, OSError) as error:
            return _json({"error": str(error)}, 400)

    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(answer, await request.body() if verb == "POST" else dict(request.query_params))

    return Route(f"/api/{name}", endpoint, methods=[verb])


def _json(content: object, status: int = 200) -> Response:
    # Unlike msgspec, the standard library can write a file's name that is not valid Unicode.
    text = json.dumps(content, default=msgspec.to_builtins, separators=(",", ":"))
    return Response(text, status, {"cache-control": "no-store"}, "application/json")
