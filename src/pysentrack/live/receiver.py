"""Runs the decoder's process, and holds its frames until they are taken."""

import json
import logging
import os
import pickle
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Generator, Iterable
from contextlib import suppress

from pysentrack.errors import InputError
from pysentrack.live import decoder
from pysentrack.live.decoder import Opened, Request
from pysentrack.live.feed import SILENCE, Break
from pysentrack.vision.video import Frame

_LONGEST_QUEUE = 5.0
"""Seconds of frames that may wait."""
_MOST_BYTES = 2**28
"""The most memory that waiting frames may take."""
_POLL = 0.1
"""Seconds."""
_STREAM_OPTIONS = "rtsp_transport;tcp|fpsprobesize;0"
"""FFmpeg would otherwise hold back the first frames of each connection to estimate their rate."""

_log = logging.getLogger(__name__)


class Receiver:
    """A bounded queue of frames from a stream, or from the `blocks` of a growing video.

    When it is full the decoder waits. But a camera does not, so there a frame that has waited too long is dropped.
    """

    def __init__(self, name: str, request: Request, blocks: Iterable[bytes] | None, idle: float | None) -> None:
        self._name, self._request, self._blocks, self._idle = name, request, blocks, idle
        self.opened = Opened(request.rate, is_live=False)
        self.lag = 0.0
        """Seconds for which the latest frame that was taken had waited."""
        self._queue: deque[tuple[Frame | Break, float]] = deque()
        self._changed = threading.Condition()
        self._is_over, self._has_frames, self._skipped_a_gap = False, False, False
        self._error: InputError | None = None

    def items(self) -> Generator[Frame | Break, None, None]:
        environment = {**os.environ, decoder.SETTINGS: json.dumps(self._request)}
        if self._blocks is None:
            environment.setdefault("OPENCV_FFMPEG_CAPTURE_OPTIONS", _STREAM_OPTIONS)
        # In a session of its own, the decoder does not get the terminal's Ctrl-C, and so cannot seem to have crashed.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", decoder.__name__],
            stdin=subprocess.DEVNULL if self._blocks is None else subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
            start_new_session=True,
        )
        works = [self._receive] if self._blocks is None else [self._receive, self._supply]
        threads = [threading.Thread(target=work, args=[process], daemon=True) for work in works]
        try:
            for thread in threads:
                thread.start()
            yield from self._taken()
            if self._is_over:
                self._require_clean_end(process.wait())
        finally:
            self._is_over = True
            process.kill()
            process.wait()
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join(SILENCE)

    def _taken(self) -> Generator[Frame | Break, None, None]:
        heard, is_paused = time.monotonic(), True
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._queue or self._is_over, _POLL)
                if self._skipped_a_gap:
                    self._queue.appendleft((Break.GAP, time.monotonic()))
                    self._skipped_a_gap = False
                item, arrival = self._queue.popleft() if self._queue else (None, 0.0)
                is_over = self._is_over
                self._changed.notify_all()
            silence = time.monotonic() - heard
            if item is not None:
                heard, is_paused, self.lag = arrival, False, time.monotonic() - arrival
                yield item
            elif is_over:
                return
            elif self._blocks is None and self._has_frames and self._idle is not None and silence >= self._idle:
                yield Break.GAP
                return
            elif silence >= SILENCE and not is_paused and not self.opened.is_live:
                is_paused = True
                yield Break.PAUSE

    def _require_clean_end(self, status: int) -> None:
        if self._error:
            raise self._error
        if not self._has_frames and self._blocks is None:
            raise InputError(f"cannot get video from {self._name}; check the address, any password, and that it is on")
        if not self._has_frames:
            raise InputError(
                f"{self._name} is not a video that can be read as it is written; record to MPEG-TS, Matroska or "
                "fragmented MP4"
            )
        if status:
            raise InputError(f"the decoder of {self._name} failed with status {status}; is the stream damaged?")

    def _receive(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdout
        dropped = None
        with process.stdout, suppress(EOFError, pickle.UnpicklingError):
            while not self._is_over:
                kind, fields = pickle.load(process.stdout)
                if kind == Frame.__name__:
                    self._has_frames = True
                    self._put(Frame(*fields))
                elif kind == Opened.__name__:
                    if dropped is not None:
                        _log.warning("%s is back after %.0f s", self._name, time.monotonic() - dropped)
                    self.opened, dropped = Opened(*fields), None
                elif dropped is None:
                    _log.warning("%s has dropped; reconnecting", self._name)
                    dropped = time.monotonic()
                    self._put(Break.GAP)
        with self._changed:
            self._is_over = True
            self._changed.notify_all()

    def _put(self, item: Frame | Break) -> None:
        size, rate = item.picture.nbytes if isinstance(item, Frame) else 1, self._request.rate
        room = max(min(_LONGEST_QUEUE * rate, _MOST_BYTES / size), 2)
        with self._changed:
            while len(self._queue) >= room and not self._is_over:
                if self.opened.is_live and time.monotonic() - self._queue[0][1] >= (room - 1) / rate:
                    self._skipped_a_gap |= self._queue.popleft()[0] is Break.GAP
                else:
                    self._changed.wait(_POLL / 5)
            self._queue.append((item, time.monotonic()))
            self._changed.notify_all()

    def _supply(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin
        with suppress(BrokenPipeError), process.stdin:
            try:
                for block in self._blocks or ():
                    if self._is_over:
                        return
                    process.stdin.write(block)
                    process.stdin.flush()
            except InputError as error:
                self._error = error
