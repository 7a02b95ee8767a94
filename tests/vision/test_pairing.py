"""Detections with their footage, and folders of images."""

import cv2
import exports
import numpy as np
import pytest
import videos

import pysentrack as pst
from pysentrack.render.backdrop import backdrop_of
from pysentrack.vision import pairing
from pysentrack.vision.video import read_frames

RED = "The person picked up the red backpack."


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return videos.lifting(tmp_path_factory.mktemp("footage") / "lift.mp4")


@pytest.fixture
def images(video, tmp_path):
    (folder := tmp_path / "img1").mkdir()
    for frame in read_frames(video):
        cv2.imwrite(str(folder / f"shot {frame.number + 5}.png"), frame.picture)
    return folder


def as_mot(video, path, scale=1):
    rows = [
        (frame.number + 1, -1, *np.multiply(exports.sized(box), scale), score, exports.NUMBERS[label], -1, -1)
        for frame in read_frames(video)
        for box, score, label in zip(*videos.blocks(frame.picture), strict=True)
    ]
    return exports.lines(path, rows)


@pytest.mark.parametrize("scale", [1, 3])
def test_the_footage_gives_a_file_its_rate_flow_and_colour(video, tmp_path, scale):
    size = None if scale == 1 else (960, 720)
    clip = pst.load(as_mot(video, tmp_path / "det.txt", scale), video=video, names="coco", size=size)
    rising = clip.between(1.2, 1.8)
    assert (clip.fps, clip.frames[0], clip.times[0]) == (20, 1, 0)
    assert rising.flow[rising.classes == 0, 1].mean() == pytest.approx(-2 * scale, rel=0.25)
    assert pst.track(clip, RED).start == pytest.approx(1, abs=0.2)
    [drawn] = backdrop_of(clip).frames([30])
    assert (drawn.picture == list(read_frames(video))[29].picture).all()


def test_the_footage_is_watched_once(video, tmp_path, monkeypatch):
    first = pst.load(as_mot(video, tmp_path / "det.txt"), video=video, names="coco")
    monkeypatch.delattr(pairing, "_measured")
    assert pst.load(tmp_path / "det.txt", video=video, names="coco").flow.tolist() == first.flow.tolist()


def test_footage_that_does_not_fit_is_refused(video, tmp_path):
    with pytest.raises(pst.InputError, match="lie outside 320x240"):
        pst.load(as_mot(video, tmp_path / "det.txt", 3), video=video, names="coco")
    with pytest.raises(pst.InputError, match=r"goes up to frame 99, but .* ends at 60"):
        pst.load(exports.lines(tmp_path / "det.txt", [(99, 1, 0, 0, 9, 9, 1, -1, -1, -1)]), video=video)


def test_a_folder_of_images_is_a_video(video, images):
    with pytest.raises(pst.InputError, match="does not say its frame rate"):
        pst.load(images, detector=videos.blocks)
    (images.parent / "seqinfo.ini").write_text("[Sequence]\nframeRate=20\n")
    ours, theirs = (pst.load(one, detector=videos.blocks) for one in (images, video))
    assert (ours.fps, ours.boxes.tolist()) == (20, theirs.boxes.tolist())
    assert ours.times == pytest.approx(theirs.times)


def test_labels_go_with_the_images_that_they_are_named_after(images, tmp_path):
    exports.lines(tmp_path / "labels/shot 35.txt", [(0, 0.5, 0.5, 0.2, 0.2)], " ")
    clip = pst.load(tmp_path / "labels", video=images, fps=20, names="coco")
    assert (clip.times.tolist(), clip.boxes.round(6).tolist()) == ([1.5], [[128, 96, 192, 144]])


def test_a_damaged_image_is_named(images):
    (images / "shot 9.png").write_bytes(b"")
    with pytest.raises(pst.InputError, match=r"shot 9\.png is not an image"):
        pst.load(images, fps=20, detector=videos.blocks)
