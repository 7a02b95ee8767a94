"""The command line: argument parsing and printing only. Each command imports what it needs when it runs."""

import atexit
import gc
import logging
import os
import sys
import traceback
from typing import Annotated

import typer

from pysentrack.cli import (
    ask,
    batch,
    experiments,
    fetch,
    generation,
    index,
    inference,
    language,
    learning,
    serving,
    tools,
    translation,
    watching,
)
from pysentrack.cli.console import BROKEN_PIPE, ERROR, Complaints, complain, is_unread, say
from pysentrack.errors import InputError
from pysentrack.system.files import refuse_address

_COMMANDS = (
    *(
        inference.track,
        inference.search,
        ask.ask,
        watching.watch,
        index.index,
        generation.describe,
        serving.serve,
        learning.learn,
        batch.evaluate,
        batch.merge,
        batch.detect,
        language.parse,
        language.words,
    ),
    *(tools.demo, experiments.simulate, experiments.reproduce, fetch.fetch, tools.info),
)
_COMPLAINTS = Complaints()


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        say(f"pysentrack {version('pysentrack')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def app_for(name: str = "") -> typer.Typer:
    """The program with only the named command, or else with all. Typer takes some 20 ms to prepare them all."""
    app = typer.Typer(
        help="Ask a video a question in plain English and get an exact, explained answer.",
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    named = [command for command in _COMMANDS if command.__name__ == name]
    for command in named or _COMMANDS:
        app.command()(command)
    if not named:
        app.add_typer(translation.app, name="translate")
    return app


def main() -> None:
    # Otherwise Python searches every imported module for garbage as it exits, which takes over 0.1 s.
    atexit.register(gc.freeze)
    logging.getLogger("pysentrack").addHandler(_COMPLAINTS)
    # huggingface_hub's retry warnings would bury our own error message.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    try:
        # Any other command would quote a camera's address in its error, with the password, wherever it stood.
        if sys.argv[1:2] != ["watch"]:
            for argument in sys.argv[1:]:
                refuse_address(argument)
        app_for(*sys.argv[1:2])(prog_name="pysentrack")
    except SystemExit as ending:
        # Click exits with status 1 on a broken pipe, but our status 1 means that the sentence does not hold.
        if is_unread() or isinstance(ending.__context__, BrokenPipeError):
            sys.exit(BROKEN_PIPE)
        raise
    except InputError as error:
        complain(str(error))
        sys.exit(ERROR)
    except MemoryError:
        complain("out of memory; use a shorter clip or a machine with more")
        sys.exit(ERROR)
    # Python exits with status 1 on an uncaught exception, but our status 1 means that the sentence does not hold.
    except Exception:
        traceback.print_exc()
        sys.exit(ERROR)
