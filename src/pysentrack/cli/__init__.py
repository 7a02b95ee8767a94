"""The command line: argument parsing and printing only. Each command imports what it needs when it runs."""

import logging
import os
import sys
import traceback

import typer

from pysentrack.cli import asking, batch, describing, experiments, language, learning, tools, translating
from pysentrack.cli.console import ERROR, complain
from pysentrack.errors import InputError

app = typer.Typer(
    help="Ask a video a question in plain English and get an exact, explained answer.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS = (
    *(
        asking.track,
        asking.search,
        describing.describe,
        learning.learn,
        batch.evaluate,
        batch.merge,
        batch.detect,
        language.parse,
        language.words,
    ),
    *(tools.demo, experiments.simulate, experiments.reproduce, tools.info),
)
for command in _COMMANDS:
    app.command()(command)
app.add_typer(translating.app, name="translate")


def main() -> None:
    logging.basicConfig(format="pysentrack: %(message)s")
    # Its retries would bury the one line that says what to do.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    try:
        app(prog_name="pysentrack")
    except InputError as error:
        complain(str(error))
        sys.exit(ERROR)
    except MemoryError:
        complain("out of memory; use a shorter clip or a machine with more")
        sys.exit(ERROR)
    # Python would exit with 1, which here means that the sentence does not hold.
    except Exception:
        traceback.print_exc()
        sys.exit(ERROR)
