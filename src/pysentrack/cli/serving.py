"""The `serve` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from pysentrack.cli.console import complain, say
from pysentrack.cli.options import LexiconName, loads_clips
from pysentrack.errors import InputError

if TYPE_CHECKING:
    from pysentrack.loading import Loader


@loads_clips(without=["video"])
def serve(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="A folder of videos or detections.")],
    *,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="By default, any free port.")] = 0,
    host: Annotated[str, Option(metavar="ADDRESS", help="Listen here. By default only this machine.")] = "127.0.0.1",
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the page's address.")] = False,
    lexicon: LexiconName = "everyday",
    loader: "Loader",
) -> None:
    """Open a page on which to search a folder's footage, draw zones and correct the answers."""
    import webbrowser
    from contextlib import suppress
    from importlib.util import find_spec
    from threading import Thread

    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise InputError('the page needs Starlette and Uvicorn; install them with pip install ".[web]"')
    from pysentrack.web.server import PageServer

    server = PageServer(folder, loader, lexicon, host, port)
    say(server.address)
    if not server.is_private:
        complain("other machines can reach this page, and its traffic is not encrypted; an SSH tunnel is safer")
    complain("open that address, and keep it private; Ctrl-C stops the server")
    if not no_browser:
        Thread(target=webbrowser.open, args=[server.address_for_one_visit], daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.run()
