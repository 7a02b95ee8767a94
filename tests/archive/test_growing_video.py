"""Seeking, and taking up a recording, give exactly what one pass from the start does."""

from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
import videos

import pysentrack as pst
from pysentrack.render.backdrop import backdrop_of
from pysentrack.validation import unpack
from pysentrack.vision import chunks, default_detector, seeking, video


@pytest.fixture
def decoded(monkeypatch):
    """Shortens the chunks and the bookmarks' spacing, stands in for the detector, and counts the decoded pictures."""
    monkeypatch.setattr(chunks, "SECONDS", 2)
    monkeypatch.setattr(seeking, "_SPACING", 2)
    monkeypatch.setattr(
        default_detector, "DefaultDetector", lambda _: lambda frame, _: unpack(videos.blocks(frame.picture), "")
    )
    pictures, real = [], video._grabs
    monkeypatch.setattr(video, "_grabs", lambda capture: (pictures.append(1) or one for one in real(capture)))
    return pictures


def recording(name, frames=120):
    """A person walks while the camera pans, at 10 fps."""
    ground = videos.textured(640)
    pictures = [videos.painted(ground[:, n : n + 320], person=(20 + 2 * n, 60, 60 + 2 * n, 200)) for n in range(frames)]
    return videos.encoded(Path(name), pictures, fps=10)


@pytest.mark.parametrize("name", ["a.ts", "a.mp4", "a.mkv"])
def test_a_late_frame_is_sought_and_is_the_very_frame(name, decoded):
    path = recording(name)
    seeker = seeking.Seeker(path)
    every = list(seeker.frames_from(0))
    seeker.keep()
    decoded.clear()
    np.testing.assert_equal(list(seeking.Seeker.of(path).frames_at([1, 105, 106])), [every[n] for n in (1, 105, 106)])
    assert len(decoded) < 40


def test_a_bookmark_that_is_not_found_costs_only_time(decoded):
    path = recording("a.mp4", 50)
    seeker = seeking.Seeker(path)
    every = list(seeker.frames_from(0))
    misled = seeking.Seeker(path, seeker.table() + np.array([-3, 0, 0, 1]))
    np.testing.assert_equal(list(misled.frames_at([25, 45])), [every[25], every[45]])


def test_a_recording_is_taken_up_near_its_end(decoded):
    whole = recording("whole.ts")
    expected, growing = pst.load(whole, fps=12), Path("growing.ts")
    assert expected.camera is not None
    growing.write_bytes(whole.read_bytes()[: whole.stat().st_size * 9 // 10])
    assert len(pst.load(growing, fps=12).frames) < len(expected.frames)
    # This null packet makes the file differ from the one whose clip is in the cache.
    growing.write_bytes(whole.read_bytes() + b"\x47\x1f\xff\x10" + bytes(184))
    decoded.clear()
    clip = pst.load(growing, fps=12)
    assert len(decoded) < 90
    for name in {field.name for field in fields(clip)} - {"name", "video", "measure_flow"}:
        np.testing.assert_equal(getattr(clip, name), getattr(expected, name), name)

    decoded.clear()
    (frame,) = backdrop_of(clip).frames([111])
    assert frame.time == pytest.approx(111 / 12, abs=1e-4)
    assert len(decoded) < 40

    growing.write_bytes(recording("other.ts", 30).read_bytes() + bytes(whole.stat().st_size))
    assert pst.load(growing, fps=12).frames[-1] == 29
