"""Dense trajectories (Wang et al., 2013): points that the optical flow carries, and what lies along their way."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from pysentrack.translation._histograms import add_directions
from pysentrack.vision.motion import Grey, grey
from pysentrack.vision.video import Frame

Singles = NDArray[np.float32]

RATE, STEPS = 15, 9
"""Steps a second, and steps in a trajectory. They last as long as the usual 15 do at 25 fps."""
_CHANNELS = {"HOG": slice(0, 8), "HOF": slice(8, 17), "MBHx": slice(17, 25), "MBHy": slice(25, 33)}
_SPELLS, _CELLS = 3, np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)])
SIZES = {"shape": 2 * STEPS} | {name: (own.stop - own.start) * _SPELLS * len(_CELLS) for name, own in _CHANNELS.items()}
_SIDE, _SCALES = 288, (1, 0.5)
# Pixels.
_BLOCK, _CELL_BLOCKS, _GRID = 4, 3, 4
_STILL, _LEAST_SPREAD = 0.3, 1.0


class Trajectories(NamedTuple):
    time: float
    """Of their middle."""
    descriptors: list[Singles]
    """As `SIZES` lists them, a row for each trajectory."""


def trajectories(frames: Iterable[Frame]) -> Iterator[Trajectories]:
    """The same at any resolution or frame rate. A gap in the frames ends the trajectories that are under way."""
    scales = [_Scale() for _ in _SCALES]
    for time, picture, flow, is_fresh in _steps(frames):
        for index, share in enumerate(_SCALES):
            scales[index] = _Scale() if is_fresh else scales[index]
            size = [max(int(side * share) // _BLOCK, 1) * _BLOCK for side in picture.shape[::-1]]
            small, moves = (cv2.resize(one, size, interpolation=cv2.INTER_AREA) for one in (picture, flow))
            descriptors = scales[index].step(small, moves * np.float32(share))
            if len(descriptors[0]):
                yield Trajectories(time - STEPS / RATE / 2, descriptors)


def _steps(frames: Iterable[Frame]) -> Iterator[tuple[float, Grey, Any, bool]]:
    """Each step's end, its first picture, its flow, and whether it follows a gap."""
    before: Grey | None = None
    then, due, number, is_fresh = 0.0, 0.0, -1, True
    for frame in frames:
        if before is None or frame.number != number + 1:
            before, then, due, is_fresh = grey(frame.picture, _SIDE)[0], frame.time, frame.time + 1 / RATE, True
        elif frame.time >= due - 1e-3:
            picture = grey(frame.picture, _SIDE)[0]
            flow = cv2.calcOpticalFlowFarneback(before, picture, np.empty(0), 0.5, 3, 9, 2, 5, 1.1, 0)
            # What it would have been in exactly one step. Slower footage gives several.
            flow, due = flow / np.float32((frame.time - then) * RATE), max(due, frame.time - 1)
            while frame.time >= due - 1e-3:
                yield due, before, flow, is_fresh
                due, is_fresh = due + 1 / RATE, False
            before, then = picture, frame.time
        number = frame.number


class _Scale:
    def __init__(self) -> None:
        self._paths = np.empty((0, STEPS + 1, 2), np.float32)
        self._ages = np.empty(0, np.int64)
        self._sums = np.empty((0, _SPELLS, len(_CELLS), 33), np.float32)

    def step(self, picture: Grey, flow: NDArray[Any]) -> list[Singles]:
        """The descriptors of the trajectories that end here."""
        smooth, limit = cv2.medianBlur(flow, 3), np.subtract(picture.shape[::-1], 1)
        self._sow(picture, smooth)
        everyone = np.arange(len(self._ages))
        points = self._paths[everyone, self._ages]
        if len(points):
            cells = (points[:, None] / _BLOCK + _CELLS * _CELL_BLOCKS / 2).astype(int).clip(0, limit // _BLOCK)
            self._sums[everyone, self._ages * _SPELLS // STEPS] += _cells(picture, flow)[cells[..., 1], cells[..., 0]]
        column, row = np.rint(points).astype(int).T
        self._ages = self._ages + 1
        self._paths[everyone, self._ages] = moved = points + smooth[row, column]
        is_inside = ((moved >= 0) & (moved <= limit)).all(axis=1)
        is_done = is_inside & (self._ages == STEPS)
        descriptors, is_kept = _described(self._paths[is_done], self._sums[is_done]), is_inside & ~is_done
        self._paths, self._ages, self._sums = self._paths[is_kept], self._ages[is_kept], self._sums[is_kept]
        return descriptors

    def _sow(self, picture: Grey, flow: NDArray[Any]) -> None:
        """On a grid, where there is texture and motion and no point yet."""
        middle = np.s_[_GRID // 2 :: _GRID, _GRID // 2 :: _GRID]
        texture = cv2.cornerMinEigenVal(picture, 3)
        is_free = (texture[middle] > 0.001 * texture.max()) & (np.linalg.norm(flow[middle], axis=2) > _STILL)
        column, row = (self._paths[np.arange(len(self._ages)), self._ages] // _GRID).astype(int).T
        is_free[row, column] = False
        points = np.argwhere(is_free)[:, ::-1] * _GRID + _GRID // 2
        self._paths = np.concatenate([self._paths, np.repeat(points[:, None], STEPS + 1, axis=1)], dtype=np.float32)
        self._ages = np.append(self._ages, np.zeros(len(points), np.int64))
        self._sums = np.concatenate([self._sums, np.zeros((len(points), *self._sums.shape[1:]), np.float32)])


def _cells(picture: Grey, flow: NDArray[Any]) -> NDArray[Any]:
    """For each block, the histograms of the cell around it."""
    blocks = np.zeros((picture.shape[0] // _BLOCK, picture.shape[1] // _BLOCK, 33), np.float32)
    across, down = cv2.split(flow)
    for name, image in (("HOG", picture), ("MBHx", across), ("MBHy", down)):
        along_x, along_y = (cv2.Sobel(image, cv2.CV_32F, x, 1 - x, ksize=1) for x in (1, 0))
        lengths, turns = cv2.cartToPolar(along_x, along_y, angleInDegrees=True)
        add_directions(lengths, turns, blocks, _CHANNELS[name].start, _BLOCK)
    speeds, turns = cv2.cartToPolar(across, down, angleInDegrees=True)
    is_still = (speeds <= _STILL).astype(np.float32)
    add_directions(speeds * (1 - is_still), turns, blocks, _CHANNELS["HOF"].start, _BLOCK)
    shares = cv2.resize(is_still, blocks.shape[1::-1], interpolation=cv2.INTER_AREA)
    blocks[..., _CHANNELS["HOF"].stop - 1] = shares * _BLOCK**2
    return cv2.blur(blocks, (_CELL_BLOCKS, _CELL_BLOCKS))


def _described(paths: Singles, sums: Singles) -> list[Singles]:
    """Less those that stand still or jump. Histograms are scaled to sum to 1, and rooted."""
    moves = np.diff(paths, axis=1)
    lengths = np.linalg.norm(moves, axis=2)
    whole = lengths.sum(axis=1)
    is_good = (paths.std(axis=1).max(axis=1) > _LEAST_SPREAD) & (lengths.max(axis=1) < 0.7 * whole)
    descriptors = [(moves[is_good] / whole[is_good, None, None]).reshape(-1, SIZES["shape"])]
    for name, channels in _CHANNELS.items():
        own = sums[is_good][..., channels].reshape(-1, SIZES[name]).clip(0)
        descriptors.append(np.sqrt(own / (own.sum(axis=1, keepdims=True) + np.float32(1e-6))))
    return descriptors
