"""The demo: two people each pick up a backpack, and "left" or "right" in the sentence selects which is tracked."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from pysentrack.formats import write_csv, writers
from pysentrack.inference.track import track
from pysentrack.match import Match
from pysentrack.render import DRAWING
from pysentrack.render.backdrop import Backdrop
from pysentrack.render.output import draw
from pysentrack.render.picture import Picture, save
from pysentrack.render.video_writer import filming
from pysentrack.simulation import Footage, Noise, Painter, Script, detect
from pysentrack.system.outputs import make_folder, require_writable
from pysentrack.vision.video import Frame

DETECTIONS = "detections.csv"
FOOTAGE = "detections.mp4"
"""The scene with nothing drawn on it. It has the name of the detections, so that `serve` shows it behind them."""
SIDES = ("left", "right")
_NOISE = Noise(misses=0.1, fleeting_ghosts=3, lasting_ghosts=1)


def run_demo(folder: Path, threads: int | None) -> tuple[list[Match], list[Path]]:
    """Writes the demo's picture, videos and detections. Returns the two matches and the paths written."""
    make_folder(folder)
    require_writable(folder / DETECTIONS, writers.DETECTIONS)
    for name in ("demo.png", FOOTAGE, *(f"{side}.webm" for side in SIDES)):
        require_writable(folder / name, DRAWING)
    footage = _footage()
    clip, painter = detect(footage, _NOISE, seed=0, colour=True), Painter(footage)
    matches = [
        track(clip, f"The person to the {side} of the chair picked up the backpack.", threads=threads) for side in SIDES
    ]

    def frames(numbers: Sequence[int]) -> Iterator[Frame]:
        return (Frame(number, float(footage.times[number]), painter.frame(number)) for number in numbers)

    backdrop = Backdrop(footage.size, frames, every_box=True)
    pictures = [Picture(clip, match, backdrop) for match in matches]
    save(
        np.vstack([picture.image(list(frames(picture.numbers)), underlined=SIDES) for picture in pictures]),
        folder / "demo.png",
    )
    match_videos = {folder / f"{side}.webm": match for side, match in zip(SIDES, matches, strict=True)}
    draw(clip, match_videos, backdrop, whole=True)
    with filming(folder / FOOTAGE, footage.fps, DRAWING) as show:
        for frame in frames(range(len(footage.times))):
            show(frame.picture, frame.time)
    write_csv(clip, folder / DETECTIONS)
    return matches, [folder / "demo.png", *match_videos, folder / FOOTAGE, folder / DETECTIONS]


def _footage() -> Footage:
    script = Script(width=6)
    script.add("chair", 3, colour="brown", depth=0.4)
    red, blue = script.add("backpack", 1.7, colour="red"), script.add("backpack", 4.4, colour="blue")
    script.add("person", 1.15, colour="green").wait(0.8).pick_up(red).wait(0.4).walk_to(2)
    script.add("person", 4.95, colour="yellow", facing="left").wait(0.8).pick_up(blue).wait(0.4).walk_to(4.1)
    return Footage(script.scene(rest=0.5), fps=20, size=(800, 400))
