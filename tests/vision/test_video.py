import struct
from types import SimpleNamespace

import numpy as np
import pytest
import videos
from PIL import Image

import pysentrack as pst
from pysentrack.vision.video import read_frames, read_some_frames


@pytest.fixture(scope="module")
def lifting(tmp_path_factory):
    return videos.lifting(tmp_path_factory.mktemp("videos") / "10:30 lifting.mp4")


def test_a_sentence_holds_from_pixels(lifting):
    match = pst.track(pst.load(lifting, detector=videos.blocks), "The green person picked up the red backpack")
    assert (match.start, match.end) == pytest.approx((1, 2), abs=0.3)


def test_chosen_frames_are_those_of_a_whole_pass(lifting):
    every, some = list(read_frames(lifting)), list(read_some_frames(lifting, {7, 8, 30}, 1))
    assert [(frame.number, frame.time) for frame in some] == [every[number][:2] for number in (0, 7, 8, 30)]
    assert all(np.array_equal(frame.picture, every[frame.number].picture) for frame in some)


def test_flow_is_between_adjacent_frames_whatever_the_rate(lifting):
    for rate in (4, 20):
        clip = pst.load(lifting, detector=videos.blocks, rate=rate)
        times = np.repeat(clip.times, np.diff(clip.offsets))
        is_bag = clip.classes == clip.labels.index("backpack")
        assert np.median(clip.optical_flow[is_bag & (times > 1.1) & (times < 1.9)], axis=0) == pytest.approx(
            (0, -2), abs=0.6
        )
        assert np.abs(clip.optical_flow[is_bag & (times < 0.9)]).max() < 0.2
        assert np.median(np.diff(clip.frames)) == 20 / rate
        assert (clip.fps, clip.size, clip.camera) == (20, videos.SIZE, None)


def test_frames_in_which_nothing_changed_are_not_detected_on(lifting):
    calls = []
    clip = pst.load(lifting, detector=lambda picture: calls.append(1) or videos.blocks(picture))
    assert len(clip.frames) == 31
    assert 10 <= len(calls) <= 14
    assert set(np.diff(clip.offsets)) == {2}


def test_a_detector_may_give_what_supervision_does(lifting):
    def detector(picture):
        boxes, scores, labels = videos.blocks(picture)
        picture[:] = 0
        return SimpleNamespace(
            xyxy=np.array(boxes), confidence=np.array(scores), class_id=None, data={"class_name": labels}
        )

    assert pst.track(pst.load(lifting, detector=detector), "A person picked up a red backpack")


def test_a_panning_camera_moves_nothing(tmp_path):
    scene = videos.painted(videos.textured(480), backpack=(200, 170, 230, 200))
    pictures = [videos.painted(scene[:, 3 * n : 3 * n + 320], person=(20, 60, 60, 200)) for n in range(45)]
    clip = pst.load(videos.write(tmp_path / "pan.mp4", pictures), detector=videos.blocks)
    assert clip.camera[-1] == pytest.approx((1, 132, 0), abs=2)
    assert np.median(clip.optical_flow[clip.classes == clip.labels.index("backpack"), 0]) == pytest.approx(0, abs=0.5)
    assert pst.track(clip, "The person approached the backpack")
    assert not pst.track(clip, "The backpack moved")


def patched(video, path, box, offset, values):
    """A copy of an MP4 file, with big-endian words written `offset` bytes into one of its boxes."""
    content = bytearray(video.read_bytes())
    struct.pack_into(f">{len(values)}i", content, content.rindex(box) + 4 + offset, *values)
    path.write_bytes(content)
    return path


def test_a_phone_s_rotation_is_applied(lifting, tmp_path):
    upside_down = patched(lifting, tmp_path / "turned.mp4", b"tkhd", 40, (-65536, 0, 0, 0, -65536))
    assert pst.track(pst.load(upside_down, detector=videos.blocks), "The backpack is to the left of the person")
    on_its_side = patched(lifting, tmp_path / "side.mp4", b"tkhd", 40, (0, 65536, 0, -65536, 0))
    assert pst.load(on_its_side, detector=videos.blocks).size == videos.SIZE[::-1]


def test_times_are_the_frames_own(tmp_path):
    first, *others = (Image.fromarray(videos.textured(seed=n)) for n in range(4))
    first.save(tmp_path / "uneven.gif", save_all=True, append_images=others, duration=[100, 500, 40, 100])
    assert [frame.time for frame in read_frames(tmp_path / "uneven.gif")] == [0, 0.1, 0.6, 0.64]
    assert pst.load(tmp_path / "uneven.gif", detector=videos.blocks, rate=100).times.tolist() == [0, 0.1, 0.6, 0.64]


def test_a_given_frame_rate_overrules_the_file_s(lifting):
    match = pst.track(pst.load(lifting, detector=videos.blocks, fps=10), "A person picked up a backpack")
    assert (match.start, match.end) == pytest.approx((2, 4), abs=0.3)


def test_a_video_in_which_nothing_is_found(lifting):
    assert (
        pst.track(pst.load(lifting, detector=lambda _: None), "A dog ran").reason == '"dog" fails: no dog was detected'
    )


@pytest.mark.parametrize(
    ("content", "message"), [(None, "there is no file"), (b"", "not a video"), (b"text" * 999, "not a video")]
)
def test_what_is_not_a_video_is_refused_quietly(tmp_path, capfd, content, message):
    if content is not None:
        (tmp_path / "bad.mp4").write_bytes(content)
    with pytest.raises(pst.InputError, match=message):
        pst.load(tmp_path / "bad.mp4")
    assert capfd.readouterr() == ("", "")
