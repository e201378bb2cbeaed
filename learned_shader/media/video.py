"""Plays video files with PyAV."""

from __future__ import annotations

import weakref
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

import av
from av.video.reformatter import VideoReformatter

from ..base.arrays import Floats
from ..base.checks import MAX_PIXELS
from ..base.errors import LearnedShaderError
from ..base.files import explained
from .clip import Clip
from .coding import coding_of
from .colors import from_codes
from .containers import all_packets, open_container
from .formats import DEMUXERS, Format, check_pixels, decoding
from .pixels import upright, upright_size
from .resampling import resample
from .timing import FRAMES_PER_SECOND
from .video_frames import StoredFrames, frame_orientation, frame_pixels

# FFmpeg's own decoders for these ignore the alpha, which is stored apart.
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}


def is_cover(track: Any) -> bool:
    return bool(track.disposition & av.stream.Disposition.attached_pic)


class Video(Clip):
    def __init__(self, path: Path, kind: Format) -> None:
        self._path, self.kind = path, kind
        self._resources = ExitStack()
        weakref.finalize(self, self._resources.close)
        self._scaler, self._stored = VideoReformatter(), StoredFrames()
        with decoding(path, kind):
            self._open()
            self.kind = DEMUXERS[self._container.format.name.partition(",")[0]]
            self._read_index()
            self._latest: tuple[int, av.VideoFrame] | None = self._restart(0, 0)
            first = self._latest[1]
            check_pixels(path, first.width, first.height)
            self._orientation = frame_orientation(first)
            self.coding, self.track = coding_of(first, self._decoder), self._stream.index
        if self._orientation != 1:
            self.coding = self.coding._replace(first_field="")  # Its lines have moved.
        # A pixel that is not square is made so by changing the width, as players do.
        stretch = self._stream.sample_aspect_ratio or self._decoder.sample_aspect_ratio or 1
        size = (
            max(round(first.width * Fraction(stretch.numerator, stretch.denominator)), 1),
            first.height,
        )
        check_pixels(path, *size)
        self.size = upright_size(size, self._orientation)
        self._shown_any = False
        self.depth, self.is_interlaced = self.coding.depth, bool(self.coding.first_field)
        colors = from_codes(self.coding.primaries, self.coding.transfer)
        self.warnings = self.color_notes = colors.notes(path, is_video=True)

    @contextmanager
    def opened_again(self) -> Iterator[Any]:
        """Its container, for reading the other tracks."""
        with explained(f"read {self._path}"):
            file = self._path.open("rb")
        with file, open_container(file, *DEMUXERS) as container:
            yield container

    def frame(self, index: int) -> Floats:
        return self._unclipped(index).clip(0, 1)

    def played(self) -> Iterator[Floats]:
        self._keeps = False
        for pixels in map(self._unclipped, range(len(self.times))):
            self.extent = min(float(pixels.min()), 0), max(float(pixels.max()), 1)
            yield pixels

    def _unclipped(self, index: int) -> Floats:
        with decoding(self._path, self.kind):
            frame = self._stored.get(index) or self._reach(index)
            pixels = upright(frame_pixels(frame, self._scaler), self._orientation)
        self._shown_any = True
        # A recorded call or stream may also change size as it goes.
        return resample(pixels, self.size)

    def _open(self) -> None:
        self._resources.close()
        with explained(f"read {self._path}"):
            file = self._resources.enter_context(self._path.open("rb"))
        self._container = open_container(file, *DEMUXERS)
        self._resources.callback(self._container.close)
        streams = [each for each in self._container.streams.video if not is_cover(each)]
        if not streams:
            raise LearnedShaderError(f"{self._path} has no video track, or is cut short.")
        self._stream: Any = streams[0]
        self._decoder: Any = self._stream.codec_context
        if self._decoder is None:
            raise LearnedShaderError(
                f"{self._path} is cut short, or uses an unknown codec. Convert it to H.264."
            )
        if self._decoder.width:
            check_pixels(self._path, self._decoder.width, self._decoder.height)
        tags = {name.lower(): value for name, value in self._stream.metadata.items()}
        with_alpha = _ALPHA_DECODERS.get(self._decoder.name, "")
        if tags.get("alpha_mode") == "1" and with_alpha in av.codecs_available:
            self._decoder = av.CodecContext.create(with_alpha, "r")
        # Decoders count the padding around a frame too.
        options = {"max_pixels": str(2 * MAX_PIXELS)}
        # H.264's would stop at references that a seek has skipped. It marks damaged frames anyway.
        strict = {} if self._decoder.name == "h264" else {"err_detect": "explode"}
        self._decoder.options = options | strict

    def _read_index(self) -> None:
        """Finds every frame's timestamp, and the key frames, without decoding."""
        lengths: dict[int, int] = {}
        self._keys: list[int] = []
        self._key_decoding_stamps: list[int] = []
        # AVI has no times of showing, so there frames are told apart by counting them.
        self._counted = self.kind.demuxer == "avi"
        for packet in all_packets(self._container, self._stream):
            stamp = self._stamp(packet)
            if stamp is None:
                continue
            if packet.is_keyframe and (not self._keys or stamp > self._keys[-1]):
                self._keys.append(stamp)
                self._key_decoding_stamps.append(stamp if packet.dts is None else packet.dts)
            # A trimmed file keeps frames that are only there for others to refer to.
            if self._keys and stamp >= self._keys[0] and not packet.is_discard:
                lengths[stamp] = packet.duration or 0
        if not lengths:
            raise ValueError("there is no frame")

        self._stamps = stamps = sorted(lengths)
        tick = Fraction(self._stream.time_base.numerator, self._stream.time_base.denominator)
        self.start = float(stamps[0] * tick)  # on the clock that all the tracks share
        self.times = [float((stamp - stamps[0]) * tick) for stamp in stamps]
        previous = stamps[-1] - stamps[-2] if len(stamps) > 1 else 1 / (FRAMES_PER_SECOND * tick)
        last = lengths[stamps[-1]] if lengths[stamps[-1]] > 0 else previous
        end = stamps[-1] + last
        if self._decoder.name == "theora":  # A frame that is like the last gives no packet.
            end = max(end, (self._stream.start_time or 0) + (self._stream.duration or 0))
        self.duration = float((end - stamps[0]) * tick)

    def _stamp(self, packet: av.Packet[Any]) -> int | None:
        return packet.dts if self._counted or packet.pts is None else packet.pts

    def _reach(self, index: int) -> av.VideoFrame:
        key = max(bisect_right(self._keys, self._stamps[index]) - 1, 0)
        if self._counted and self._decoder.has_b_frames:
            key = 0  # Frames come out of order, so a count is only sure from the start.
        start = bisect_left(self._stamps, self._keys[key])
        latest, self._latest = self._latest, None  # An error leaves the decoder nowhere.
        if latest is None or not start - 1 <= latest[0] <= index:
            latest = self._restart(key, index)
        while latest[0] < index:
            following = next(self._frames, None)
            if following is None or following[0] > index:
                # Some packets show nothing, and the frame before them stays.
                return latest[1]
            latest = following
            # Nothing is gained if only one frame is wanted, or if each stands alone.
            if self._keeps and self._shown_any and len(self._keys) < len(self._stamps):
                self._stored.offer(*latest)
        self._latest = latest
        return latest[1]

    def _restart(self, key: int, index: int) -> tuple[int, av.VideoFrame]:
        """The first frame from a key that leads to `index`. Some give none for a while."""
        for earlier in range(key, -1, -1):
            self._frames = self._frames_from(earlier)
            first = next(self._frames, None)
            if first and (first[0] <= index or earlier == 0):
                return first
        raise ValueError("no frame can be decoded")

    def _packets_from(self, key: int) -> Iterator[Any]:
        """Seeking is rough in some containers, so this aims earlier until it meets the key."""
        stamp, earlier = self._keys[key], self._key_decoding_stamps[max(key - 1, 0)]
        for target in (stamp, earlier, None) if key else (None,):
            if target is None:
                self._open()
            else:
                try:
                    self._container.seek(target, stream=self._stream)
                except av.FFmpegError:
                    continue
                self._decoder.flush_buffers()
            packets = self._container.demux(self._stream)
            for packet in packets:
                found = self._stamp(packet)
                if packet.is_keyframe and found == stamp:
                    return chain([packet], packets)
                if target is not None and found is not None and found > stamp:
                    break
        raise ValueError("a key frame is missing")

    def _frames_from(self, key: int) -> Iterator[tuple[int, av.VideoFrame]]:
        """Frames in the order of showing, with their indices."""
        packets, start = self._packets_from(key), bisect_left(self._stamps, self._keys[key])
        # Not a generator itself, which would keep the video and its files alive in a cycle.
        return _numbered(self._decoder, packets, self._stamps, start, self._counted)


def _numbered(
    decoder: Any, packets: Iterator[Any], stamps: list[int], start: int, counted: bool
) -> Iterator[tuple[int, av.VideoFrame]]:
    index = start - 1
    for packet in chain((packet for packet in packets if packet.size), [None]):
        for frame in decoder.decode(packet):
            by_count = counted or frame.pts is None
            index = index + 1 if by_count else bisect_right(stamps, frame.pts) - 1
            if index >= start:
                if frame.is_corrupt:
                    raise ValueError(f"frame {index + 1} has errors")
                yield index, frame
