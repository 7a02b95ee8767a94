"""The fields that measure a box against the scene and not the picture. docs/lexicons.md says what each means."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from pysentrack.arrays import Array
from pysentrack.tracklets import gait, ground, habits
from pysentrack.tracklets.camera_motion import own_looming, own_motion
from pysentrack.tracklets.carriers import MOTOR_VEHICLES, labelled
from pysentrack.tracklets.road import road_of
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
    "ground_scale": lambda index: ground.place(index, 3),
    "ground_depth_scale": lambda index: ground.place(index, 4),
    "ground_speed": ground.speed,
    "ground_heading": ground.heading,
    "ground_turn": ground.turn,
    "road_along": lambda index: road_of(index).along,
    "road_across": lambda index: road_of(index).across,
    "road_error": lambda index: road_of(index).error,
    "road_camera_speed": lambda index: road_of(index).camera_speed,
    "oncoming_side": lambda index: road_of(index).oncoming_side,
    "travelled": habits.travelled,
    "about_turns": habits.about_turns,
    "walking_height": habits.walking_height,
    "usual_speed": lambda index: habits.usual_speed(index, labelled(index, MOTOR_VEHICLES)),
    "with_flow": lambda index: habits.with_flow(index, labelled(index, MOTOR_VEHICLES)),
}
