"""Hits as the page gets them: in brief for its list, in full for its player, and as files to download."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from pysentrack import render
from pysentrack.batch.outcomes import finding_of
from pysentrack.formats.delimited import write_table
from pysentrack.formats.hit_table import hit_columns, hit_row
from pysentrack.match import Match
from pysentrack.match_text import at_start, tags, verdict
from pysentrack.web.shelf import Shelf, Shelved


class ListedHit(NamedTuple):
    clip: Shelved
    match: Match


def in_brief(number: int, match: Match) -> dict[str, object]:
    """It reads no track, since those take longer to build than the search took."""
    names = "sentence", "start", "end", "confidence", "unchecked", "reason"
    return {"number": number, "verdict": verdict(match), **{name: getattr(match, name) for name in names}}


def in_full(match: Match) -> dict[str, object]:
    finding, present = finding_of(match), [one for one in match.participants if one.track]
    ids = [sorted({point.track_id for point in one.track if point.track_id is not None}) for one in match.participants]
    return {
        "evidence": finding.evidence,
        "key_frames": finding.key_frames,
        "participants": [
            {
                "name": name,
                "role": one.role,
                "outline": one.outline,
                "track": [(point.time, *point.box) for point in one.track],
            }
            for name, one in zip(tags(match), match.participants, strict=True)
        ],
        "place": ";".join("{:.0f} {:.0f}".format(*at_start(match, one).box) for one in present),
        "ids": ";".join("|".join(map(str, own)) for own in ids) if all(ids) else "",
    }


def write_hit_table(hits: Sequence[ListedHit], folder: Path) -> Path:
    """Writes the columns of `search --csv`."""
    rows = [hit_row(hit.match) | {"holds": "yes" if hit.match else "no"} for hit in hits]
    header = list(hit_columns(rows))
    write_table(path := folder / "hits.csv", header, ([row.get(name) for name in header] for row in rows))
    return path


def write_excerpts(hits: Sequence[ListedHit], shelf: Shelf, folder: Path) -> Path:
    """Cuts each hit from its footage, or draws it if there is none. Several are put in a ZIP file."""
    (videos := folder / "hits").mkdir()
    digits = len(str(len(hits)))
    for shelved, numbered in groupby(enumerate(hits, 1), key=lambda pair: pair[1].clip):
        clip, film = shelf.load(shelved), shelf.film(shelved)
        name = shelved.file.stem + (".mp4" if film else ".webm")
        matches = {videos / f"{number:0{digits}}-{name}": hit.match for number, hit in numbered}
        if film:
            render.cut(replace(clip, video=film.path), matches)
        else:
            render.render_excerpts(clip, matches)
    return next(videos.iterdir()) if len(hits) == 1 else Path(shutil.make_archive(str(videos), "zip", videos))
