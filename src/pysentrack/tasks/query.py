"""A sentence put to a clip."""

from dataclasses import dataclass
from functools import lru_cache

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.language import Reading, read
from pysentrack.lexicon import Lexicon, LexiconSource, load_lexicon
from pysentrack.lexicon.formula import fields_of
from pysentrack.scene import COLOUR_FIELDS, Scene, scene_of
from pysentrack.tasks.plan import Plan, Trial
from pysentrack.tasks.shared_clock import plan_shared_clock
from pysentrack.tasks.whole_clip import plan_whole_clip


@dataclass(frozen=True, eq=False)
class Question:
    """All that does not depend on the clip, but for its labels."""

    reading: Reading
    lexicon: Lexicon
    colours: tuple[tuple[str, frozenset[str]], ...]
    """Each word that reads colour, and the fields that it does."""


@dataclass(frozen=True)
class Query:
    name: str
    sentence: str
    scene: Scene
    question: Question

    @property
    def reading(self) -> Reading:
        return self.question.reading

    @property
    def lexicon(self) -> Lexicon:
        return self.question.lexicon

    def plan(self, trial: Trial | None = None) -> Plan:
        return _plan(self.question, trial)


def query_of(clip: Clip, sentence: str, lexicon: LexiconSource) -> Query:
    """On the sentence's likeliest reading."""
    if not isinstance(clip, Clip):
        raise InputError(f"the clip is a {type(clip).__name__}; make one with pysentrack.load or Clip.from_detections")
    question = _question(checked(sentence), load_lexicon(lexicon), clip.labels)
    for word, fields in question.colours:
        if all(getattr(clip, field) is None for field in fields):
            raise InputError(
                f'"{word}" needs colour, and {clip.name} has no {" or ".join(sorted(fields))}; '
                "use the video, or a file that `pysentrack detect` made from it"
            )
    scene = scene_of(clip, question.lexicon.zones, frame_by_frame=question.lexicon.whole_clip)
    return Query(clip.name, sentence, scene, question)


def checked(sentence: str) -> str:
    if not isinstance(sentence, str):
        raise InputError(f"the sentence is a {type(sentence).__name__}; give one as text")
    return sentence


@lru_cache(maxsize=256)
def _question(sentence: str, lexicon: Lexicon, labels: tuple[str, ...]) -> Question:
    lexicon = lexicon.with_labels(labels)
    reading = read(sentence, lexicon.entries)[0]
    colours = []
    for word in reading.words:
        fields = fields_of(lexicon.formulas(word.entry))
        if own := frozenset(field for field in COLOUR_FIELDS if field in fields):
            colours.append((word.word, own))
    return Question(reading, lexicon, tuple(colours))


@lru_cache(maxsize=64)
def _plan(question: Question, trial: Trial | None) -> Plan:
    planner = plan_whole_clip if question.lexicon.whole_clip else plan_shared_clock
    return planner(question.reading, question.lexicon, trial)
