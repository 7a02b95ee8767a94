import numpy as np
import pytest
import videos

import pysentrack as pst
from pysentrack import translation
from pysentrack.experiments.translation import translation as experiment
from pysentrack.translation.codebook import Codebook
from pysentrack.translation.corpus import Snippet
from pysentrack.translation.trajectories import SIZES, trajectories
from pysentrack.vision.video import read_frames


@pytest.mark.parametrize("fps", [10, 30])
def test_trajectories_follow_what_moves_at_any_frame_rate(tmp_path, fps):
    lefts = 60 + 45 * np.arange(2 * fps) / fps
    pictures = [videos.painted(videos.textured(), person=(left, 60, left + 40, 200)) for left in lefts]
    found = [one.descriptors for one in trajectories(read_frames(videos.write(tmp_path / "a.mp4", pictures, fps)))]
    descriptors = list(map(np.vstack, zip(*found, strict=True)))
    assert [own.shape[1] for own in descriptors] == list(SIZES.values())
    assert np.median(descriptors[0].reshape(len(descriptors[0]), -1, 2).sum(axis=1), axis=0) == pytest.approx(
        [1, 0], abs=0.1
    )


def test_the_trajectories_kept_from_learning_the_codebook_give_the_same_bags(tmp_path, monkeypatch):
    snippets = [Snippet(videos.write(tmp_path / "a.mp4", videos.lifting_pictures()[20:42]), (0, 1))]
    codebook, kept = Codebook.learn(snippets, 0, 1)
    assert len(kept) == 1
    np.testing.assert_array_equal(codebook.bags(snippets, 1, kept), codebook.bags(snippets, 1, {}))
    monkeypatch.setattr("pysentrack.translation.codebook._KEPT_BYTES", 1000)
    assert Codebook.learn(snippets, 0, 1)[1] == {}


def test_clips_in_which_nothing_moves_teach_nothing(tmp_path):
    for number in range(5):
        videos.write(tmp_path / f"{number}.mp4", [videos.textured()] * 20)
    (tmp_path / "t.csv").write_text("clip,verb,sentence\n" + "".join(f"{n}.mp4,sit,He sits.\n" for n in range(5)))
    with pytest.raises(pst.InputError, match="nothing moves"):
        translation.train(tmp_path / "t.csv")


@pytest.mark.usefixtures("small_captioned_clips")
def test_from_the_pixels_of_unseen_clips_translation_beats_every_retrieval():
    slots, sentences = experiment(90, 0, 2)
    retrievals = [sentences[f"retrieval by {one}", "BLEU@4"] for one in ("features", "attributes", "slots")]
    assert slots["activity", "CRF"] > 0.7
    assert sentences["translation, matching overlap", "BLEU@4"] > max(retrievals)
