"""Videos as cameras and editors really leave them."""

from fractions import Fraction

import cv2
import exports
import numpy as np
import pytest
import videos

import pysentrack as pst
from pysentrack.formats import write_csv
from pysentrack.formats.webvtt import as_webvtt
from pysentrack.vision.video import read_frames

PICKED_UP = "The person picked up the backpack."
PICTURES = videos.lifting_pictures()


def detected(path, pictures=PICTURES):
    """The boxes in every other frame, since pairing them with a video measures the flow in each."""
    rows = [
        (number, label, *box)
        for number in range(0, len(pictures), 2)
        for box, _, label in zip(*videos.blocks(pictures[number]), strict=True)
    ]
    return exports.lines(path, [("frame", "label", "x1", "y1", "x2", "y2"), *rows])


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
def test_a_picture_that_starts_after_the_sound_keeps_a_player_s_time(tmp_path, suffix):
    video = videos.encoded(tmp_path / f"late{suffix}", PICTURES, delay=2, sound=9)
    for clip in (pst.load(video, detector=videos.blocks), pst.load(detected(tmp_path / "a.csv"), video=video)):
        match = pst.track(clip, PICKED_UP)
        assert (match.start, clip.fps, clip.damage) == (pytest.approx(3, abs=0.25), 20, None)
    assert as_webvtt([match]).splitlines()[2].startswith(("00:00:02.9", "00:00:03"))


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_mirrored_display_matrix_is_applied(tmp_path, suffix, degrees):
    def mirror(stream):
        stream.set_display_rotation(degrees, hflip=True)

    shown = next(read_frames(videos.encoded(tmp_path / f"a{suffix}", PICTURES[:2], prepare=mirror))).picture
    expected = np.rot90(PICTURES[0], degrees // 90)[:, ::-1]
    assert np.abs(shown.astype(int) - expected).mean() < 5


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi"])
def test_a_video_that_is_cut_short_says_so(tmp_path, caplog, suffix):
    video = videos.encoded(tmp_path / f"a{suffix}", [videos.textured(seed=n) for n in range(100)])
    assert pst.load(video, detector=lambda _: None, rate=1).damage is None
    assert "is it cut short?" in pst.load(videos.cut_short(video, 0.9), detector=lambda _: None, rate=1).damage
    assert caplog.text.count("is it cut short?") == 1


@pytest.mark.parametrize("width", [320, 480], ids=["stored", "stretched"])
def test_boxes_of_anamorphic_footage_stay_in_their_own_frame(tmp_path, width):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    pictures = [videos.painted(picture, person=(280, 60, 318, 200))[:, :] for picture in PICTURES]
    video = videos.encoded(tmp_path / "wide.mp4", pictures, prepare=widen)
    boxes = detected(tmp_path / "a.csv", [cv2.resize(picture, (width, 240)) for picture in pictures])
    clip = pst.load(boxes, video=video)
    assert (clip.size, next(read_frames(video)).picture.shape[1]) == ((width, 240), 480)
    assert pst.track(clip, "The red backpack moved")


def test_a_given_rate_times_a_file_alike_with_its_video_and_without(tmp_path):
    def claim_40_fps(stream):
        stream.codec_context.framerate = 40

    video, boxes = videos.encoded(tmp_path / "a.mkv", PICTURES, prepare=claim_40_fps), detected(tmp_path / "a.csv")
    assert cv2.VideoCapture(str(video)).get(cv2.CAP_PROP_FPS) != 20
    for fps in (20, 25):
        assert pst.load(boxes, video=video, fps=fps).times.tolist() == pst.load(boxes, fps=fps).times.tolist()


def test_labels_that_count_every_fifth_frame_ask_for_their_stride(tmp_path):
    video = videos.write(tmp_path / "lift.mp4", PICTURES)
    for count, picture in enumerate(PICTURES[4::5], 1):
        boxes = [np.divide(exports.sized(box), videos.SIZE * 2) for box in videos.blocks(picture)[0]]
        rows = [(number, *(box[:2] + box[2:] / 2), *box[2:]) for number, box in enumerate(boxes)]
        exports.lines(tmp_path / f"labels/lift_{count}.txt", rows, " ")
    options = {"video": video, "names": "person,backpack"}
    with pytest.raises(pst.InputError, match="give --stride 5"):
        pst.load(tmp_path / "labels", **options)
    clip = pst.load(tmp_path / "labels", stride=5, **options)
    assert clip.times == pytest.approx(np.arange(4, 60, 5) / 20)
    assert pst.track(clip, "The person picked up the red backpack").end == pytest.approx(2, abs=0.3)


def test_colour_cannot_be_checked_on_grey_footage(tmp_path):
    grey = [cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR) for picture in PICTURES]
    clip = pst.load(detected(tmp_path / "a.csv"), video=videos.write(tmp_path / "night.mp4", grey))
    write_csv(clip, tmp_path / "b.csv")
    for source in (clip, pst.load(tmp_path / "b.csv")):
        with pytest.raises(pst.InputError, match="cannot be checked"):
            pst.track(source, "The grey person stood")
    assert [match.sentence for match in pst.describe(clip)] == [PICKED_UP]


def test_a_grey_thing_is_grey_in_footage_that_has_colour(tmp_path):
    path = exports.lines(
        tmp_path / "a.csv", [("frame", "label", "xyxy"), *((n, "car", "200 20 300 80") for n in range(0, 60, 4))]
    )
    tinted = [videos.painted(picture) for picture in PICTURES]
    for picture in tinted:
        picture[20:80, 200:300] = 128
    assert pst.track(pst.load(path, video=videos.write(tmp_path / "day.mp4", tinted)), "The grey car stood")
