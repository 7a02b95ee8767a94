"""A match drawn on its clip, as a video or as a picture of key frames, or cut out of it."""

from pysentrack.render.output import cut, render, render_excerpts
from pysentrack.render.video_writer import CUT, DRAWING

__all__ = ["CUT", "DRAWING", "cut", "render", "render_excerpts"]
