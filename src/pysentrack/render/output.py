"""Draws matches to video or image files, or cuts them out, in one pass over the footage."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.match import Match
from pysentrack.render import picture, video, video_writer
from pysentrack.render.backdrop import Backdrop, backdrop_of
from pysentrack.render.encoders import CODECS
from pysentrack.render.timeline import excerpt
from pysentrack.system.files import PathLike
from pysentrack.system.outputs import require_writable
from pysentrack.system.progress import tracked
from pysentrack.vision.video import Frame

LONGEST_WHOLE = 60
"""`render` draws the whole of a clip that lasts up to this many seconds, and only the event in a longer clip."""


def render(clip: Clip, match: Match, path: PathLike) -> None:
    """Draws a match on its clip, with the participants' boxes, the sentence and a timeline of its words.

    A video covers the whole clip if that lasts up to a minute, and otherwise only the event. A picture shows up to
    three key frames. A clip without footage is drawn on a plain background.

    Args:
        clip: The clip in which the match was found.
        match: A result of `track`, `search` or `describe`.
        path: The file to write. Its suffix selects a video (.webm, .mp4, .mov, .mkv, .avi) or a picture (.png, .jpg,
            .jpeg).

    Raises:
        InputError: If the suffix is unsupported, or the file cannot be written or is the clip's own video.

    >>> render(clip, pst.track(clip, "A person picked up a bag."), "match.webm")
    """
    whole = len(clip.times) > 0 and clip.times[-1] - clip.times[0] <= LONGEST_WHOLE
    draw(clip, {Path(path): match}, backdrop_of(clip), whole=whole)


def render_excerpts(clip: Clip, matches: Mapping[Path, Match]) -> None:
    """Draws several matches, each to its own file with 1.5 s of context on either side, in one pass over the video.

    Args:
        clip: The clip in which the matches were found.
        matches: The match to draw for each output path. Suffixes are as for `render`.

    >>> render_excerpts(clip, {Path(f"hit-{number}.webm"): hit for number, hit in enumerate(hits)})
    """
    draw(clip, matches, backdrop_of(clip), whole=False)


def cut(clip: Clip, matches: Mapping[Path, Match]) -> None:
    """Writes the footage of each match to its own video, with 1.5 s on either side, no sound and nothing drawn on it.

    Args:
        clip: The clip in which the matches were found.
        matches: The match to cut out for each output path, which ends in .mp4, .webm, .mov, .mkv or .avi.

    Raises:
        InputError: If the clip has no footage, or a file cannot be written.

    >>> cut(clip, {Path(f"hit-{number}.mp4"): hit for number, hit in enumerate(hits)})
    """
    if clip.video is None:
        raise InputError(f"{clip.name} has no footage to cut; give its video with --video (video= in Python)")
    for path in matches:
        require_writable(path, video_writer.CUT, [clip.video])
    _write({path: video.Cut(clip, excerpt(clip, match)) for path, match in matches.items()}, backdrop_of(clip))


def draw(clip: Clip, matches: Mapping[Path, Match], backdrop: Backdrop, *, whole: bool) -> None:
    """Draws each match to its path on the given backdrop. With `whole`, videos cover the entire clip."""
    drawings: dict[Path, video.MatchVideo | picture.Picture] = {}
    for path, match in matches.items():
        require_writable(path, video_writer.DRAWING, [clip.video] if clip.video else [])
        if path.suffix.lower() in CODECS:
            span = (clip.times[0], clip.times[-1]) if whole else excerpt(clip, match)
            drawings[path] = video.MatchVideo(clip, match, backdrop, span)
        else:
            drawings[path] = picture.Picture(clip, match, backdrop)
    _write(drawings, backdrop)


def _write(drawings: Mapping[Path, video.MatchVideo | video.Cut | picture.Picture], backdrop: Backdrop) -> None:
    paths_by_frame: dict[int, list[Path]] = defaultdict(list)
    for path, drawing in drawings.items():
        for number in drawing.numbers:
            paths_by_frame[number].append(path)
    if not paths_by_frame:
        return

    # Each file is open only from its first frame to its last, so an error leaves the finished files intact.
    unfinished: dict[Path, tuple[ExitStack, Callable[[Frame], None]]] = {}
    numbers = sorted(paths_by_frame)
    with ExitStack() as open_files:
        for number, frame in zip(tracked(numbers, "Drawing", len(numbers)), backdrop.frames(numbers), strict=True):
            for path in paths_by_frame[number]:
                if path not in unfinished:
                    file = open_files.enter_context(ExitStack())
                    unfinished[path] = file, file.enter_context(drawings[path].writing(path))
                file, add = unfinished[path]
                add(frame)
                if number == drawings[path].numbers[-1]:
                    del unfinished[path]
                    file.close()
