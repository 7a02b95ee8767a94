"""Results go to standard output and all else to standard error. Users' text stays text on both."""

import errno
import sys
from typing import TextIO

from pysentrack.errors import InputError

NO_MATCH, ERROR = 1, 2


def say(text: str) -> None:
    try:
        _write(text, sys.stdout)
    except OSError as error:
        if error.errno == errno.EPIPE:
            raise
        raise InputError(f"cannot write the results: {error.strerror}") from None


def complain(text: str) -> None:
    _write("pysentrack: " + " ".join(text.splitlines()), sys.stderr)


def _write(text: str, stream: TextIO) -> None:
    safe = "".join(sign if sign.isprintable() or sign == "\n" else ascii(sign)[1:-1] for sign in text)
    encoding = stream.encoding or "utf-8"
    print(safe.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
