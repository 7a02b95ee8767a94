"""Matches as WebVTT subtitles."""

import html
from collections.abc import Iterable

from pysentrack.match import Match
from pysentrack.match_text import unchecked_note, verdict
from pysentrack.system.outputs import Kind

SUBTITLES = Kind("a file of subtitles", ("", ".vtt"), rb"WEBVTT\n\n?(\d\d:|\Z)")
_SHORTEST = 1.0
"""The least time for which a cue is shown, in seconds, so that it can be noticed."""


def as_webvtt(matches: Iterable[Match]) -> str:
    spans = sorted((match.start or 0, match.end or 0, _text(match)) for match in matches)
    cues = (
        f"{_stamp(start)} --> {_stamp(max(end, start + _SHORTEST))}\n{html.escape(text, quote=False)}\n"
        for start, end, text in spans
    )
    return "\n".join(["WEBVTT\n", *cues])


def _text(match: Match) -> str:
    doubt = f" ({verdict(match)}; {unchecked_note(match.unchecked)})" if match.unchecked else ""
    return " ".join((match.sentence + doubt).split())


def _stamp(seconds: float) -> str:
    minutes, thousandths = divmod(round(max(seconds, 0) * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{thousandths / 1000:06.3f}"
