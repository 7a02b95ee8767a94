from dataclasses import replace

import av
import cv2
import numpy as np
import pytest
import videos
from boxes import clip_of, lift

import pysentrack as pst
from pysentrack.match import Match, Participant, TrackPoint
from pysentrack.match_text import ROLE_COLOURS
from pysentrack.render import cut, encoders, render
from pysentrack.render.backdrop import Backdrop
from pysentrack.render.overlay import Overlay
from pysentrack.vision.video import Frame, read_frames

SENTENCE = "The person picked up the backpack."


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return pst.load(videos.lifting(tmp_path_factory.mktemp("videos") / "lifting.mp4"), detector=videos.blocks)


def lowest_row(picture, role):
    """Of the pixels in a role's colour, below the caption."""
    near = np.abs(picture[70:].astype(int) - ROLE_COLOURS[role][::-1]).max(axis=2) < 40
    return np.flatnonzero(near.sum(axis=1) > 20).max()


@pytest.mark.parametrize("suffix", [".mp4", ".webm"])
def test_a_video_has_every_frame_and_its_boxes_follow_the_participants(clip, tmp_path, capfd, suffix):
    render(clip, pst.track(clip, SENTENCE), tmp_path / f"out{suffix}")
    frames = list(read_frames(tmp_path / f"out{suffix}"))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(60) / 20, abs=0.002)
    rises = [
        lowest_row(frames[10].picture, role) - lowest_row(frames[50].picture, role) for role in ("agent", "patient")
    ]
    assert rises == pytest.approx([0, 40 * 800 / 320], abs=6)
    assert capfd.readouterr() == ("", "")


def test_a_picture_has_key_frames_from_the_event_s_start_to_its_end(clip, tmp_path):
    render(clip, pst.track(clip, SENTENCE), tmp_path / "out.png")
    panels = np.array_split(cv2.imread(tmp_path / "out.png"), 3, axis=1)
    bottoms = [lowest_row(panel, "patient") for panel in panels]
    assert bottoms[0] > bottoms[1] > bottoms[2]


@pytest.mark.parametrize("name", ["out.jpg", "out.mp4"])
@pytest.mark.parametrize("things", [(), lift(300)], ids=["empty", "no zebra"])
def test_a_failure_with_no_path_and_no_pixels_is_drawn_too(tmp_path, name, things):
    clip = clip_of(*things, size=None)
    render(clip, pst.track(clip, "A zebra ran"), tmp_path / name)
    assert next(read_frames(tmp_path / name)).picture.std() > 10


def test_the_video_itself_is_never_drawn_over(clip, tmp_path):
    (tmp_path / "link.mp4").symlink_to(clip.video)
    with pytest.raises(pst.InputError, match="would overwrite the input"):
        render(clip, pst.track(clip, SENTENCE), tmp_path / "link.mp4")


@pytest.mark.parametrize(("has_pyav", "codec"), [(True, "h264"), (False, "mpeg4")])
def test_a_cut_is_the_footage_itself(clip, tmp_path, monkeypatch, has_pyav, codec):
    monkeypatch.setattr(encoders, "find_spec", lambda _: has_pyav)
    match = replace(pst.track(clip, SENTENCE), start=2, end=2.2)
    cut(clip, {tmp_path / "cut.mp4": match})
    footage, frames = list(read_frames(clip.video)), list(read_frames(tmp_path / "cut.mp4"))
    assert len(frames) == len(footage[10:])
    assert (
        max(cv2.absdiff(own.picture, true.picture).mean() for own, true in zip(frames, footage[10:], strict=True)) < 6
    )
    with av.open(tmp_path / "cut.mp4") as container:
        assert container.streams.video[0].codec_context.name == codec


def test_there_is_no_cut_without_footage(tmp_path):
    clip = clip_of(*lift(300))
    with pytest.raises(pst.InputError, match="no footage to cut"):
        cut(clip, {tmp_path / "cut.mp4": pst.track(clip, SENTENCE)})


@pytest.mark.parametrize("thing", [(105, 85, 125, 98), (100, 2, 112, 14), (140, 70, 150, 95)])
def test_no_tag_covers_a_small_thing(thing):
    boxes = {"agent": (100, 100, 160, 260), "patient": thing}
    participants = [Participant("backpack", role, [TrackPoint(0, 0, box, "x", 1)]) for role, box in boxes.items()]
    match = Match("clip", SENTENCE, 1, 0, 0, 0, tuple(participants), ())
    overlay = Overlay(clip_of(), match, Backdrop((400, 300), None, every_box=False), (400, 300))
    left, top, right, bottom = thing
    image = overlay.draw(Frame(0, 0, np.zeros((300, 400, 3), np.uint8)))
    assert not image[top + 3 : bottom - 2, left + 3 : right - 2].any()
