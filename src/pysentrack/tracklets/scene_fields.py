"""The fields that measure a box against the scene and not the picture. docs/lexicons.md says what each means."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from pysentrack.arrays import Array
from pysentrack.tracklets import gait, ground
from pysentrack.tracklets.camera_motion import own_looming, own_motion
from pysentrack.tracklets.witnesses import camera_travels

if TYPE_CHECKING:
    from pysentrack.tracklets.index import TrackletIndex


def headway(index: "TrackletIndex") -> Array:
    native = index.native_over(own_motion(index).sides)
    return index.with_zones(native.sustained_speed(index.column("seen"), index.options), 0)


SCENE_FIELDS: dict[str, Callable[["TrackletIndex"], Array]] = {
    "own_left": lambda index: own_motion(index).sides[0],
    "own_top": lambda index: own_motion(index).sides[1],
    "own_right": lambda index: own_motion(index).sides[2],
    "own_bottom": lambda index: own_motion(index).sides[3],
    "camera_speed": lambda index: own_motion(index).camera_speeds,
    "camera_travels": lambda index: camera_travels(index)[index.steps],
    "looming": own_looming,
    "nearing": partial(gait.while_travelling, gait.nearing),
    "sidestep": partial(gait.while_travelling, gait.sidestep),
    "gait": partial(gait.while_travelling, gait.gait),
    "ground_x": lambda index: ground.place(index, 0),
    "ground_z": lambda index: ground.place(index, 1),
    "ground_fit": lambda index: ground.place(index, 2),
    "ground_speed": ground.speed,
    "ground_heading": ground.heading,
    "ground_turn": ground.turn,
}
