"""Names, number formats and colours for showing a match, shared by the rendered output and the printed text."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import count

from pysentrack.match import Match, Participant, Track, TrackPoint, WordEvidence
from pysentrack.vocabulary import Role

ROLE_COLOURS: dict[Role, tuple[int, int, int]] = {
    # Figure 15 of the paper: red, blue, violet, turquoise and green.
    "agent": (255, 88, 88),
    "patient": (72, 148, 255),
    "source": (196, 124, 255),
    "goal": (48, 214, 204),
    "referent": (104, 204, 64),
}
ROLE_CSS_COLOURS = {role: "#" + bytes(colour).hex() for role, colour in ROLE_COLOURS.items()}


def percent(confidence: float) -> str:
    """A confidence as a percentage. It is rounded down, so that a sentence that does not hold never shows 50%."""
    return f"{math.floor(100 * confidence + 1e-9)}%"


def timestamp(seconds: float, decimals: int = 1) -> str:
    """A time in seconds below one minute, and then as a video player shows it: "4.5 s", "2:04.5", "1:02:04.5"."""
    minutes, rest = divmod(round(max(seconds, 0), decimals), 60)
    if not minutes:
        return f"{rest:.{decimals}f} s"
    hours, minutes = divmod(int(minutes), 60)
    lead = f"{hours}:{minutes:02}" if hours else f"{minutes}"
    return f"{lead}:{rest:0{3 + decimals if decimals else 2}.{decimals}f}"


def period(start: float, end: float) -> str:
    """A time range, such as "1.0-4.5 s", or a single time if both ends round to the same."""
    first, last = timestamp(start), timestamp(end)
    if first == last:
        return first
    return f"{first.removesuffix(' s') if last.endswith(' s') else first}-{last}"


def length_of_time(seconds: float) -> str:
    """A duration, such as "4.5 s", "2 min" or "1 h 2 min 4.5 s"."""
    minutes, rest = divmod(round(seconds, 2), 60)
    parts = zip((*divmod(minutes, 60), round(rest, 2)), ("h", "min", "s"), strict=True)
    return " ".join(f"{amount:g} {unit}" for amount, unit in parts if amount) or "0 s"


def verdict(match: Match) -> str:
    return "holds" if match else "possible" if match.is_possible else "does not hold"


def unchecked_note(words: Sequence[str]) -> str:
    return f"unchecked: {', '.join(words)}" if words else ""


def at_start(match: Match, participant: Participant) -> TrackPoint:
    """The point of a participant's track that is nearest to the event's start. The track must not be empty."""
    return nearest_point(participant.track, match.start or 0)


def nearest_point(track: Sequence[TrackPoint], time: float) -> TrackPoint:
    """A search's own tracks are read as arrays, since making every point of each takes longer than the search."""
    return track.nearest(time) if isinstance(track, Track) else min(track, key=lambda point: abs(point.time - time))


def names(match: Match) -> list[str]:
    """The participants' nouns, numbered where two are alike: "person 1", "bag", "person 2"."""
    nouns = [participant.noun for participant in match.participants]
    numbers = {noun: count(1) for noun, total in Counter(nouns).items() if total > 1}
    return [f"{noun} {next(numbers[noun])}" if noun in numbers else noun for noun in nouns]


def tags(match: Match) -> list[str]:
    """The participants' names, each followed by its track ids from the input, if any: "person #7"."""
    tracks = (participant.track for participant in match.participants)
    ids_of_track = (track.ids() if isinstance(track, Track) else [one.track_id for one in track] for track in tracks)
    suffixes = ("".join(f" #{number}" for number in dict.fromkeys(ids) if number is not None) for ids in ids_of_track)
    return [name + suffix for name, suffix in zip(names(match), suffixes, strict=True)]


def informative_words(match: Match) -> list[WordEvidence]:
    """The match's words, without the nouns that hold, since the list of participants already shows those."""
    return [
        word
        for word in match.words
        if [word.word] != [match.participants[index].noun for index in word.arguments] or failed(word)
    ]


def failed(word: WordEvidence) -> bool:
    return word.confidence is not None and word.confidence < 0.5
