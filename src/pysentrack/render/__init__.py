"""A match drawn on its clip, as a video or as a picture of key frames."""

from pysentrack.render.output import SUFFIXES, render, render_excerpts, require_drawable

__all__ = ["SUFFIXES", "render", "render_excerpts", "require_drawable"]
