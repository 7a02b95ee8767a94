"""One HTML page that needs no other file: metrics, curves, the weakest words, and every row with its evidence."""

import base64
import io
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import jinja2
import msgspec

from pysentrack.batch.outcomes import Figures, Finding, Outcome
from pysentrack.errors import InputError
from pysentrack.match_text import ROLE_CSS_COLOURS
from pysentrack.system.outputs import Kind, replacing
from pysentrack.system.progress import tracked

REPORT = Kind("a report", (".html", ".htm"), rb"<!doctype html>.*default-src 'none'; img-src data:; style-src 'unsafe")
_ROWS_WITH_PICTURES = 60
"""How many of the top rows have video frames embedded, which limits the page's size."""
_PICTURE_WIDTH = 360
"""The width of an embedded frame, in pixels."""
_WEAKEST = 8
"""How many of the least accurate words are listed."""


class Pictures(NamedTuple):
    """The footage from which a clip's key frames are read."""

    footage: Path
    first_frame: int = 0
    """The frame number that the clip gives to the first frame of its video."""


class ReportRow(NamedTuple):
    clip: str
    pictures: Pictures | None
    sentence: str
    truth: bool | None
    span: tuple[float, float] | None
    outcome: Outcome

    def verdict(self) -> str:
        if not (best := self.outcome.best):
            return "error"
        if best.unchecked:
            return "possible" if best.is_possible else "ruled out"
        if self.truth is None:
            return "holds" if best.holds else "does not hold"
        return "right" if best.holds == self.truth else "missed" if self.truth else "false alarm"

    def badness(self) -> float:
        """The sort key, highest first: failed rows, labelled rows by |confidence - truth|, others by confidence."""
        best = self.outcome.best
        if not best:
            return 2
        return best.confidence - 1 if self.truth is None or best.is_possible else abs(best.confidence - self.truth)

    def findings(self) -> list[Finding]:
        """The findings to show: the hits that overlap the row's span, or else all hits, or else the best match."""
        hits, span = self.outcome.hits, self.span
        near = [hit for hit in hits if span and (hit.start or 0) <= span[1] and span[0] <= (hit.end or 0)]
        return near or hits or ([self.outcome.best] if self.outcome.best else [])


def write_report(path: Path, title: str, about: str, entries: Sequence[ReportRow], metrics: Figures | None) -> None:
    ranked = sorted(enumerate(entries, 1), key=lambda numbered: -numbered[1].badness())
    pictures = _pictures([entry for _, entry in ranked[:_ROWS_WITH_PICTURES]])
    rows = (
        {
            "row": number,
            "clip": entry.clip,
            "sentence": entry.sentence,
            "verdict": entry.verdict(),
            "confidence": entry.outcome.best and entry.outcome.best.confidence,
            "start": entry.outcome.best and entry.outcome.best.start,
            "error": entry.outcome.error,
            "size": entry.outcome.size,
            "findings": msgspec.to_builtins(entry.findings()),
        }
        for number, entry in ranked
    )
    words = [pair for pair in (metrics or {}).get("by_word", {}).items() if pair[1]["accuracy"] < 1]
    templates = jinja2.Environment(loader=jinja2.PackageLoader("pysentrack.batch", "page"), autoescape=True)
    templates.filters["percent"] = lambda share: "-" if share is None else f"{share:.1%}"
    page = templates.get_template("report.html").stream(
        title=title,
        about=about,
        count=len(entries),
        errors=sum(entry.outcome.error is not None for entry in entries),
        unchecked=sum(bool(entry.outcome.best and entry.outcome.best.unchecked) for entry in entries),
        metrics=metrics,
        curves=_curves(entries) if metrics and metrics["roc_auc"] is not None else None,
        weakest=sorted(words, key=lambda pair: (pair[1]["accuracy"], -pair[1]["pairs"]))[:_WEAKEST],
        rows=rows,
        pictures=pictures,
        colours=ROLE_CSS_COLOURS,
    )
    with replacing(path, REPORT) as scratch, scratch.open("wb") as file:
        file.writelines(piece.encode("utf-8", "replace") for piece in page)


def _curves(entries: Sequence[ReportRow]) -> str:
    """The ROC and precision-recall curves, as the data URL of a PNG."""
    from matplotlib.figure import Figure
    from sklearn.metrics import precision_recall_curve, roc_curve

    cases = [
        (entry.truth, entry.outcome.checked.confidence)
        for entry in entries
        if entry.truth is not None and entry.outcome.checked
    ]
    truth, confidences = zip(*cases, strict=True)
    figure = Figure(figsize=(6.6, 3), layout="constrained")
    roc, recall = figure.subplots(1, 2)
    roc.plot(*roc_curve(truth, confidences)[:2], clip_on=False)
    roc.plot([0, 1], [0, 1], ":", color="grey")
    roc.set(title="ROC", xlabel="false positive rate", ylabel="true positive rate")
    recall.step(*precision_recall_curve(truth, confidences)[1::-1], where="post", clip_on=False)
    recall.set(title="Precision and recall", xlabel="recall", ylabel="precision")
    for axes in (roc, recall):
        axes.set(xlim=(0, 1), ylim=(0, 1))
        axes.spines[["top", "right"]].set_visible(False)
    drawn = io.BytesIO()
    figure.savefig(drawn, format="png", dpi=160)
    return _data_url("image/png", drawn.getvalue())


def _pictures(entries: Sequence[ReportRow]) -> dict[str, dict[int, str]]:
    """Key frames as data URLs, by clip and frame number. For a clip with no footage, the page draws only boxes."""
    wanted: dict[tuple[str, Pictures], set[int]] = defaultdict(set)
    for entry in entries:
        if entry.pictures:
            key_frames = (key_frame for finding in entry.findings()[:3] for key_frame in finding.key_frames)
            wanted[entry.clip, entry.pictures] |= {key_frame.frame for key_frame in key_frames}
    videos = tracked(wanted.items(), "Taking key frames", len(wanted))
    return {clip: _frames(pictures, numbers) for (clip, pictures), numbers in videos if numbers}


def _frames(pictures: Pictures, numbers: set[int]) -> dict[int, str]:
    import cv2

    from pysentrack.vision.seeking import Seeker

    urls, wanted = {}, sorted(number - pictures.first_frame for number in numbers if number >= pictures.first_frame)
    with suppress(InputError), closing(Seeker.of(pictures.footage).frames_at(wanted)) as frames:
        for frame in frames:
            height, width = frame.picture.shape[:2]
            small = cv2.resize(
                frame.picture, (_PICTURE_WIDTH, max(_PICTURE_WIDTH * height // width, 1)), interpolation=cv2.INTER_AREA
            )
            urls[frame.number + pictures.first_frame] = _data_url(
                "image/jpeg", cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 75])[1].tobytes()
            )
    return urls


def _data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
