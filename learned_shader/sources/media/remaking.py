"""Writes new frames for a clip as they come, with the clip's own timing and sound."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Floats
from ...base.checks import Size
from ...base.console import note
from ...base.files import replacing
from .clip import Clip
from .images import to_bytes
from .muxing import KINDS, SRGB_CODES, Kind, Pictures, opened
from .video import Video

_TICK = Fraction(1, 120_000)  # every usual frame rate is a whole number of these
# The sound that players take in each container.
_COPIED = {
    "mp4": ("aac", "mp3", "ac3", "eac3", "alac", "opus", "flac"),
    "mov": ("aac", "mp3", "ac3", "eac3", "alac", "pcm_s16le", "pcm_s24le"),
    "matroska": ("aac", "mp3", "mp2", "ac3", "eac3", "dts", "opus", "vorbis", "flac", "pcm_s16le"),
    "webm": ("opus", "vorbis"),
}
_TAGS = ("language", "title")


def remake(path: Path, clip: Clip, frames: Iterable[Floats], size: Size, color_space: str) -> None:
    """`frames` has one for each of the clip's."""
    kind = KINDS[path.suffix.lower()]
    # APNG's muxer would otherwise repeat the last delay but one.
    last = Fraction(clip.duration - clip.times[-1]).limit_denominator(1000)
    options = {"final_delay": str(last)} if kind.codec == "apng" else {}
    rate = Fraction(len(clip.times) / (clip.duration or 1)).limit_denominator(1001) or Fraction(1)
    video = clip if isinstance(clip, Video) else None
    with (
        replacing(path) as draft,
        opened(draft, kind, options) as output,
        video.opened_again() if video else nullcontext() as given,
    ):
        codes = video.color_codes if video else SRGB_CODES
        pictures = Pictures(output, kind, size, rate, _TICK, codes)
        # A broadcast's clock does not start at zero.
        origin = max((given and given.start_time) or 0, 0) / av.time_base
        start = max(video.start - origin, 0) if video else 0
        stamps = [round((start + time) / _TICK) for time in (*clip.times, clip.duration)]
        sound = _sound_packets(given, output, kind, origin, path)
        waiting = next(sound, None)
        for at, frame in enumerate(frames):
            pictures.add(_as_bytes(frame, color_space), stamps[at], stamps[at + 1])
            while waiting is not None and waiting.dts * waiting.time_base <= stamps[at] * _TICK:
                output.mux(waiting)
                waiting = next(sound, None)
        pictures.finish()
        for packet in () if waiting is None else chain([waiting], sound):
            output.mux(packet)


def _as_bytes(pixels: Floats, color_space: str) -> NDArray[np.uint8]:
    return np.dstack([to_bytes(pixels[..., :3], color_space), to_bytes(pixels[..., 3:], "srgb")])


def _sound_packets(given: Any, output: Any, kind: Kind, origin: float, path: Path) -> Iterator[Any]:
    """Adds the tracks at once. Each is copied if the container can take it, or else encoded."""
    tracks = [each for each in (given.streams.audio if given else ()) if each.codec_context]
    if given and (lost := len(given.streams.subtitles)):
        note(f"Warning: {path} will lack the subtitles, of which there are {lost} tracks.")
    if tracks and not kind.sound:
        note(f"Warning: {path} cannot hold the sound. An .mp4 file can.")
    if not (tracks and kind.sound):
        return iter(())
    own, copied = {}, set()
    for track in tracks:
        if track.codec_context.codec.canonical_name in _COPIED[kind.container]:
            own[track.index] = output.add_stream_from_template(track)
            copied.add(track.index)
        else:
            layout = "mono" if track.channels == 1 else "stereo"
            own[track.index] = output.add_stream(
                kind.sound, 48_000, layout=layout, bit_rate=192_000
            )
        own[track.index].metadata.update({k: v for k, v in track.metadata.items() if k in _TAGS})

    def packets() -> Iterator[Any]:
        for packet in given.demux(tracks):
            index = packet.stream.index
            if packet.dts is not None:
                shift = round(origin / packet.time_base)
                packet.dts, packet.pts = (
                    packet.dts - shift,
                    (packet.dts if packet.pts is None else packet.pts) - shift,
                )
            if index not in copied:
                frames = [*packet.decode(), *[None] * (not packet.size)]
                yield from (new for frame in frames for new in own[index].encode(frame))
            elif packet.dts is not None:
                packet.stream = own[index]
                yield packet

    return packets()
