"""Small videos of coloured blocks, and a detector for them that needs no download."""

import av
import cv2
import numpy as np

SIZE = 320, 240
TINTS = {"person": (40, 200, 40), "backpack": (40, 40, 220)}


def textured(width=SIZE[0], seed=0):
    noise = np.random.default_rng(seed).integers(60, 200, (SIZE[1] // 8, width // 8), np.uint8)
    return cv2.cvtColor(cv2.resize(noise, (width, SIZE[1]), interpolation=cv2.INTER_CUBIC), cv2.COLOR_GRAY2BGR)


def painted(ground, **boxes):
    picture = ground.copy()
    for label, box in boxes.items():
        left, top, right, bottom = map(round, box)
        picture[top:bottom, left:right] = TINTS[label] * np.linspace(0.8, 1, right - left)[:, None]
        picture[top + 4 : bottom : 8, left + 4 : right - 4] //= 2
    return picture


def write(path, pictures, fps=20):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), fps, pictures[0].shape[1::-1])
    for picture in pictures:
        writer.write(picture)
    writer.release()
    return path


def lifting(path):
    return write(path, lifting_pictures())


def blocks(picture):
    blue, green, red = cv2.split(picture)
    leads = {"person": cv2.subtract(green, cv2.max(red, blue)), "backpack": cv2.subtract(red, cv2.max(green, blue))}
    masks = {label: (lead > 45).view(np.uint8) for label, lead in leads.items()}
    found = {label: cv2.boundingRect(mask) for label, mask in masks.items() if cv2.countNonZero(mask) > 50}
    return [(x, y, x + width, y + height) for x, y, width, height in found.values()], [0.9] * len(found), list(found)


def encoded(path, pictures, *, fps=20, delay=0, sound=0, prepare=lambda stream: None):
    """Through FFmpeg itself. The picture starts `delay` seconds into `sound` seconds of silence."""
    options = {"movflags": "faststart"} if path.suffix == ".mp4" else {}
    with av.open(str(path), "w", options=options) as file:
        stream = file.add_stream("mpeg4", fps, width=pictures[0].shape[1], height=pictures[0].shape[0], bit_rate=10**6)
        prepare(stream)
        if sound:
            audio = file.add_stream("aac", 8000, layout="mono")
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * sound), np.float32), "fltp", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            file.mux([*audio.encode(silence), *audio.encode()])
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(picture, "bgr24")
            frame.pts = number + delay * fps
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def lifting_pictures():
    """A red backpack rises by 2 pixels a frame from frame 20 to 40, beside a green person."""
    ground, rises = textured(), 2 * (np.arange(60) - 20).clip(0, 20)
    return [painted(ground, person=(100, 60, 140, 200), backpack=(144, 170 - up, 174, 200 - up)) for up in rises]


def cut_short(path, share):
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    return path
