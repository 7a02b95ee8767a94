import itertools
import threading
import weakref

import cv2
import numpy as np
import onnx
import pytest
import videos
from matplotlib.cbook import get_sample_data

import pysentrack as pst
from pysentrack.validation import unpack
from pysentrack.vision import default_detector, flow
from pysentrack.vision.key_frames import SIDES, KeyFrames
from pysentrack.vision.video import Frame, read_frames, sampled

GROUND = videos.textured()


class Blocks:
    """Finds the coloured blocks, but only those that are at least `least` pixels high in its input."""

    def __init__(self, least=0):
        self.calls, self.least = [], least

    def __call__(self, frame, side):
        self.calls.append((frame.number, side))
        found = unpack(videos.blocks(frame.picture), "")
        is_seen = (found.boxes[:, 3] - found.boxes[:, 1]) * side / videos.SIZE[1] >= self.least
        return found._make(column[is_seen] for column in found)


def filmed(scene, numbers):
    return (Frame(number, number / 10, videos.painted(GROUND, **scene(number))) for number in numbers)


def boxes_of(label, found):
    """By frame, for the frames that have one."""
    return {
        one.view.frame.number: box
        for one in found
        for box in one.detections.boxes[one.detections.labels == label].tolist()
    }


def swaying(number):
    left = 100 + round(30 * np.sin(number / 3))
    return {"person": (left, 60, left + 70, 200)}


def test_boxes_follow_a_curved_path_between_detections():
    detector = Blocks()
    boxes = boxes_of("person", KeyFrames(detector).run(filmed(swaying, range(41))))
    assert np.abs([np.subtract(boxes[n], swaying(n)["person"]) for n in range(41)]).max() < 3
    assert [number for number, _ in detector.calls] == [0, 10, 20, 30, 40]


def test_a_jump_between_two_key_frames_is_not_flattened():
    def scene(number):
        top = 80 - 3 * max(5 - abs(number - 5), 0)
        return {"person": (100, top, 170, top + 140)}

    assert boxes_of("person", KeyFrames(Blocks()).run(filmed(scene, range(11))))[5][1] == pytest.approx(65, abs=2)


def test_frames_wait_for_at_most_a_gap_which_may_be_lengthened():
    key_frames, finished = KeyFrames(Blocks()), {}
    for frame in filmed(swaying, range(61)):
        key_frames.gap = 1 if frame.number <= 20 else 2
        if found := key_frames.update(frame):
            finished[frame.number] = [one.view.frame.number for one in found]
    assert list(finished) == [0, 10, 20, 40, 60]
    assert list(itertools.chain(*finished.values())) == list(range(61))


def test_an_endless_stream_holds_few_frames():
    pictures = []
    for found in itertools.islice(KeyFrames(Blocks()).run(filmed(swaying, itertools.count())), 80):
        pictures.append(weakref.ref(found.view.frame.picture))
    assert sum(picture() is not None for picture in pictures) <= 12


def test_a_still_scene_is_detected_once_though_its_exposure_drifts():
    detector, still = Blocks(), videos.painted(GROUND, **swaying(0))
    frames = (Frame(n, n / 10, cv2.convertScaleAbs(still, alpha=1 - n / 1000)) for n in range(200))
    assert len(boxes_of("person", KeyFrames(detector).run(frames))) == 200
    assert detector.calls == [(0, SIDES[-1])]


def test_a_thing_that_comes_and_goes_between_key_frames_is_found():
    def scene(number):
        return {"person": (8 * number, 60, 8 * number + 60, 200)} if 3 <= number <= 6 else {}

    boxes = boxes_of("person", KeyFrames(Blocks()).run(filmed(scene, range(21))))
    assert len(boxes) >= 3
    assert all(box == pytest.approx(scene(number).get("person"), abs=5) for number, box in boxes.items())


def test_the_moment_of_an_arrival_is_narrowed_down():
    frames = filmed(lambda number: swaying(0) if number >= 18 else {}, range(31))
    assert min(boxes_of("person", KeyFrames(Blocks()).run(frames))) in (17, 18)


def test_a_small_thing_at_rest_is_kept_while_a_large_one_sets_the_size():
    detector = Blocks(least=24)
    found = list(KeyFrames(detector).run(filmed(lambda n: swaying(n) | {"backpack": (280, 20, 296, 36)}, range(31))))
    assert [side for _, side in detector.calls] == [SIDES[-1]] + [SIDES[0]] * 3
    assert len(boxes_of("backpack", found)) == 31


def test_a_small_thing_that_appears_and_moves_raises_the_size():
    def scene(number):
        return swaying(number) | ({"backpack": (230 + number, 20, 246 + number, 36)} if number >= 15 else {})

    assert set(boxes_of("backpack", KeyFrames(Blocks(least=24)).run(filmed(scene, range(41))))) >= set(range(16, 41))


def test_flicker_that_the_detector_finds_nothing_in_is_soon_ignored():
    def flickering(number):
        picture = GROUND.copy()
        picture[20:40, 20:60] = np.random.default_rng(number).integers(0, 255)
        return Frame(number, number / 10, picture)

    detector = Blocks()
    assert len(list(KeyFrames(detector).run(map(flickering, range(91))))) == 91
    assert len(detector.calls) <= 5


def test_one_false_detection_on_a_moving_thing_is_brief():
    def detector(frame, _):
        left, top, right, bottom = swaying(frame.number)["person"]
        boxes = [(left, top, right, bottom)] + [(left + 20, 100, left + 32, 112)] * (frame.number == 10)
        return unpack((boxes, [0.9] * len(boxes), ["person", "remote"][: len(boxes)]), "")

    assert set(boxes_of("remote", KeyFrames(detector).run(filmed(swaying, range(21))))) <= set(range(7, 14))


@pytest.fixture
def lifting(tmp_path, monkeypatch):
    monkeypatch.setenv("PYSENTRACK_CACHE", str(tmp_path / "cache"))
    return videos.lifting(tmp_path / "lifting.mp4")


def test_a_rate_turns_key_frames_off(lifting, monkeypatch):
    detector = Blocks()
    monkeypatch.setattr(default_detector, "DefaultDetector", lambda _: detector)
    assert pst.track(pst.load(lifting), "The green person picked up the red backpack")
    assert len(detector.calls) <= 5
    detector.calls.clear()
    pst.load(lifting, rate=20)
    assert set(detector.calls) >= {(number, SIDES[-1]) for number in range(21, 41)}


def test_flow_is_measured_once_and_only_for_words_that_read_it(lifting, monkeypatch):
    calls, mean_flow = [], flow.mean_flow
    monkeypatch.setattr(flow, "mean_flow", lambda *arguments: calls.append(1) or mean_flow(*arguments))
    for lexicon, frames in (("everyday", 0), ("paper", 31), ("paper", 31)):
        pst.track(pst.load(lifting, detector=videos.blocks), "The person picked up the backpack", lexicon=lexicon)
        assert len(calls) == frames


def test_decoding_ahead_changes_nothing_and_stops_with_the_detector(lifting):
    alone, overlapped = (pst.load(lifting, detector=videos.blocks, threads=threads) for threads in (1, 2))
    np.testing.assert_equal([alone.times, alone.boxes], [overlapped.times, overlapped.boxes])
    before = set(threading.enumerate())
    with pytest.raises(ZeroDivisionError):
        pst.load(lifting, detector=lambda _: 1 / 0, threads=2)
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize("fps", [12.5, 15, 25, 29.97, 60])
def test_leaving_frames_unconverted_does_not_change_which_are_sampled(tmp_path, fps):
    video = videos.write(tmp_path / "any.mp4", [GROUND[:32, :32]] * 150, fps)
    whole, thinned = (list(read_frames(video, rate=rate)) for rate in (np.inf, 10))
    assert [one.number for one in sampled(thinned, 10)] == [one.number for one in sampled(whole, 10)]
    assert len(thinned) < len(whole) or fps < 20


@pytest.mark.detector
@pytest.mark.usefixtures("default_model")
def test_the_default_detector_follows_a_portrait_out_of_the_picture(tmp_path):
    portrait = cv2.resize(cv2.imread(get_sample_data("grace_hopper.jpg", asfileobj=False)), (154, 180))
    lefts, pictures = 30 + 6 * (np.arange(70) - 10).clip(0), []
    for left in lefts:
        canvas = np.tile(GROUND // 4 + 40, (1, 2, 1))
        canvas[60:, left : left + 154] = portrait
        pictures.append(canvas[:, : videos.SIZE[0]].copy())
    clip = pst.load(videos.write(tmp_path / "portrait.mp4", pictures), threads=1)

    (match,) = pst.search(clip, "A person exited")
    whole = [one for one in match.participants[0].track if lefts[one.frame] + 154 < videos.SIZE[0]]
    assert len(whole) >= 5
    assert all((one.box[0] + one.box[2]) / 2 == pytest.approx(lefts[one.frame] + 77, abs=15) for one in whole)


@pytest.mark.detector
@pytest.mark.usefixtures("default_model")
def test_the_default_detector_s_weights_cannot_saturate_without_vnni():
    graph = onnx.load(default_detector.model_file(1, int8=True)).graph
    weights = [onnx.numpy_helper.to_array(one) for one in graph.initializer if one.data_type == onnx.TensorProto.INT8]
    assert sum(array.size for array in weights) > 40e6
    assert 2 * 255 * max(np.abs(array.astype(int)).max() for array in weights) < 2**15
