"""The input's own tracks, and matches written back as tracks."""

import exports
import numpy as np
import pytest
from boxes import clip_from, clip_of, lift, rows_of, thing

import pysentrack as pst
from pysentrack.formats import to_supervision, write_csv, write_mot

PICKED_UP = "The person picked up the backpack."


def ids_of(participant):
    return {one.track_id for one in participant.track}


@pytest.mark.parametrize("lexicon", ["everyday", "paper"])
def test_a_participant_crosses_a_change_of_id_unless_it_is_held(lexicon):
    rows = rows_of(thing("person", (0, 100, 600), (6, 900, 600)))
    clip = clip_from(rows, ids=[1 if frame < 30 else 2 for frame, *_ in rows])
    sentence = "A person walked." if lexicon == "everyday" else "The person approached the person."
    if lexicon == "everyday":
        assert ids_of(pst.track(clip, sentence).participants[0]) == {1, 2}
    assert len(ids_of(pst.track(clip.held_to_ids(), sentence, lexicon=lexicon).participants[0])) <= 1


def test_ids_join_what_the_boxes_alone_would_not():
    rows = rows_of(thing("person", (0, 100, 600), (4, 900, 600)))[::8]
    rows = [(frame, label, 0.9, box * (1, 1, 1, 1 + frame % 16 / 16)) for frame, label, _, box in rows]
    clip = clip_from(rows, ids=[5] * len(rows))
    assert not pst.track(clip, "A person moved.")
    assert pst.track(clip.held_to_ids(), "A person moved.")


@pytest.mark.parametrize("ids", [{"person": 1, "backpack": 1}, {"person": 1, "backpack": -1}], ids=["by class", "some"])
def test_ids_need_not_be_unique_or_complete(ids):
    rows = rows_of(*lift(300))
    assert pst.track(clip_from(rows, ids=[ids[row[1]] for row in rows]).held_to_ids(), PICKED_UP)


def test_two_still_people_with_an_id_of_minus_one_do_not_move(tmp_path):
    rows = [(frame, -1, x, 100, 60, 170, 0.9, -1, -1, -1) for frame in range(1, 50) for x in (100, 400)]
    path = exports.lines(tmp_path / "det.txt", rows)
    assert not pst.track(pst.load(path, fps=10), "A person moved.")
    with pytest.raises(pst.InputError, match="has no track ids to keep"):
        pst.load(path, fps=10, keep_ids=True)


def test_ids_survive_the_plain_csv(tmp_path):
    path, options = exports.cvat(tmp_path)
    write_csv(clip := pst.load(path, **options), tmp_path / "plain.csv")
    assert pst.load(tmp_path / "plain.csv").ids.tolist() == clip.ids.tolist()


def test_matches_as_mot_have_each_box_once_and_frames_from_1(tmp_path):
    clip = clip_of(*lift(300, at=1))
    match = pst.track(clip, PICKED_UP)
    write_mot(clip, [match, pst.track(clip, "A person stood.")], tmp_path / "out.txt")
    back = pst.load(tmp_path / "out.txt", fps=10, names="thing")
    assert (back.frames[0], back.times[0], set(back.ids.tolist()), np.diff(back.offsets).max()) == (1, 0, {1, 2}, 2)
    assert back.boxes[back.ids == 2] == pytest.approx(np.array([one.box for one in match.participants[1].track]))


@pytest.mark.filterwarnings("ignore:::supervision")
def test_matches_as_supervisions_detections_make_a_clip_again(tmp_path):
    path, options = exports.plain(tmp_path)
    frames = to_supervision(pst.track(pst.load(path, **options), PICKED_UP))
    assert (frames[25].tracker_id.tolist(), frames[25]["class_name"].tolist()) == ([3, 7], ["backpack", "person"])
    again = pst.track(pst.Clip.from_detections(frames.values(), 10, frames=list(frames), keep_ids=True), PICKED_UP)
    assert (again.holds, list(map(ids_of, again.participants))) == (True, [{7}, {3}])
