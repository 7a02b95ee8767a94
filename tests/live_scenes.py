"""People as plain boxes that walk between given places, a detector that finds them, and a camera on loopback."""

import socket
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np

FPS, SIZE = 10, (320, 180)
WIDTH, HEIGHT, FEET = 24, 64, 150


def walker(*stops, label="person", feet=FEET):
    """A function from a time to a labelled box, or None. Each stop is a time, and the x of the middle then."""
    times, places = np.transpose(stops)

    def at(moment):
        x = np.interp(moment, times, places)
        left, right = max(x - WIDTH / 2, 0), min(x + WIDTH / 2, SIZE[0])
        is_seen = times[0] <= moment <= times[-1] and right - left > 3
        return ((left, feet - HEIGHT, right, feet), label) if is_seen else None

    return at


def visit(start, stay=2.0, **options):
    """Comes in from the left for 3 s, stands, and goes out at the right in 4 s more."""
    return walker((start, -12), (start + 3, 140), (start + 3 + stay, 140), (start + 7 + stay, 332), **options)


def detections(walkers, seconds, start=0):
    for frame in range(round(start * FPS), round(seconds * FPS)):
        found = [seen for one in walkers if (seen := one(frame / FPS))]
        yield ([box for box, _ in found], [0.9] * len(found), [label for _, label in found]) if found else None


def lines(walkers, seconds):
    """A table with a row for each box, and none for an empty frame."""
    yield "frame,label,score,x1,y1,x2,y2\n"
    for frame, found in enumerate(detections(walkers, seconds)):
        for box, score, label in zip(*found or ((), (), ()), strict=True):
            yield ",".join(map(str, [frame, label, score, *box])) + "\n"


def pictures(walkers, seconds, start=0):
    for found in detections(walkers, seconds, start):
        picture = np.full((*SIZE[::-1], 3), 200, np.uint8)
        for left, top, right, bottom in np.rint(found[0] if found else []).astype(int):
            picture[top:bottom, left:right] = (40, 40, 120)
        yield picture


def find_people(picture):
    stats = cv2.connectedComponentsWithStats((picture[:, :, 0] < 120).astype(np.uint8))[2][1:]
    boxes = [(x, y, x + width, y + height) for x, y, width, height, area in stats.tolist() if area > 100]
    return boxes, [0.9] * len(boxes), ["person"] * len(boxes)


def as_mjpeg(frames):
    for picture in frames:
        packed = cv2.imencode(".jpg", picture)[1].tobytes()
        yield b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n" % (len(packed), packed)


def as_transport_stream(frames, fps=FPS, preset="ultrafast"):
    """The bytes of H.264 in MPEG-TS, a frame's worth at a time."""
    import av

    written = []
    sink = type("Sink", (), {"write": staticmethod(written.append)})()
    with av.open(sink, "w", format="mpegts", options={"flush_packets": "1"}) as container:
        stream = container.add_stream("libx264", fps, {"tune": "zerolatency", "preset": preset, "g": str(fps)})
        for picture in frames:
            if not stream.codec_context.is_open:
                stream.height, stream.width = picture.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="bgr24")))
            yield b"".join(written)
            written.clear()


@contextmanager
def camera(connections, interval=0.0):
    """Serves each list of blocks to one request, and cuts it. None refuses one. Yields host:port and the requests."""
    waiting, requests = list(connections), []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            if not waiting or (blocks := waiting.pop(0)) is None:
                return self.send_error(503)
            is_mjpeg, began = blocks[0].startswith(b"--frame"), time.monotonic()
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame" if is_mjpeg else "video/mp2t")
            self.end_headers()
            with suppress(OSError):
                for number, block in enumerate(blocks):
                    time.sleep(max(began + number * interval - time.monotonic(), 0))
                    self.wfile.write(block)
                self.connection.shutdown(socket.SHUT_RDWR)
            return None

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
