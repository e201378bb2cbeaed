"""Writes new frames for a clip as they come, with the clip's own timing and sound."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from numpy.typing import NDArray
from PIL import Image

from ...base.arrays import Floats
from ...base.checks import Size
from ...base.console import note
from ...base.files import replacing
from .animations import SRGB_CODES
from .clip import Clip
from .images import to_bytes
from .video import Video

_TICK = Fraction(1, 120_000)  # every usual frame rate is a whole number of these


class _Kind(NamedTuple):
    container: str
    codec: str
    pixels: str
    codec_options: dict[str, str]
    container_options: dict[str, str]
    sound: str | None = None  # the codec for a track that the container cannot take as it is


_H264 = ("libx264", "yuv420p", {"crf": "16"})
_KINDS = {
    ".mp4": _Kind("mp4", *_H264, {"movflags": "+faststart"}, "aac"),
    ".mov": _Kind("mov", *_H264, {"movflags": "+faststart"}, "aac"),
    ".mkv": _Kind("matroska", *_H264, {}, "aac"),
    ".webm": _Kind("webm", "libvpx-vp9", "yuv420p", {"crf": "18", "b": "0"}, {}, "libopus"),
    ".gif": _Kind("gif", "gif", "pal8", {"global_palette": "0", "gifflags": "0"}, {}),
    ".apng": _Kind("apng", "apng", "rgba", {}, {"plays": "0"}),
    ".webp": _Kind("webp", "libwebp_anim", "bgra", {"lossless": "1"}, {"loop": "0"}),
}
_KINDS[".png"] = _KINDS[".apng"]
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
    kind = _KINDS[path.suffix.lower()]
    # APNG's muxer would otherwise repeat the last delay but one.
    last = Fraction(clip.duration - clip.times[-1]).limit_denominator(1000)
    options = kind.container_options | ({"final_delay": str(last)} if kind.codec == "apng" else {})
    with replacing(path) as draft, ExitStack() as stack:
        try:
            output = av.open(f"file:{draft}", "w", kind.container, options)
            stack.enter_context(output)
            stream = _picture_track(output, kind, clip, size)
            given = stack.enter_context(clip.opened_again()) if isinstance(clip, Video) else None
            # A broadcast's clock does not start at zero.
            origin = max((given and given.start_time) or 0, 0) / av.time_base
            start = max(clip.start - origin, 0) if isinstance(clip, Video) else 0
            sound = _sound_packets(given, output, kind, origin, path)
            stamps = [round((start + time) / _TICK) for time in (*clip.times, clip.duration)]
            _write(output, stream, kind, (_as_bytes(f, color_space) for f in frames), stamps, sound)
        except av.FFmpegError as error:
            raise OSError(f"FFmpeg failed: {error.strerror}") from error


def _write(
    output: Any,
    stream: Any,
    kind: _Kind,
    images: Iterable[NDArray[np.uint8]],
    stamps: list[int],
    sound: Iterator[Any],
) -> None:
    scaler, lengths, waiting = VideoReformatter(), dict[int, int](), next(sound, None)

    def mux(frame: av.VideoFrame | None) -> None:
        for packet in stream.encode(frame):
            packet.duration = lengths.pop(packet.pts, packet.duration)
            output.mux(packet)

    for at, image in enumerate(images):
        frame = _frame(image, kind, scaler)
        frame.pts, frame.time_base = stamps[at], _TICK
        lengths[stamps[at]] = stamps[at + 1] - stamps[at]
        mux(frame)
        while waiting is not None and waiting.dts * waiting.time_base <= stamps[at] * _TICK:
            output.mux(waiting)
            waiting = next(sound, None)
    mux(None)
    if waiting is not None:
        output.mux(waiting)
        deque(map(output.mux, sound), 0)


def _picture_track(output: Any, kind: _Kind, clip: Clip, size: Size) -> Any:
    rate = Fraction(len(clip.times) / (clip.duration or 1)).limit_denominator(1001)
    stream = output.add_stream(kind.codec, rate or 1, kind.codec_options)
    codec, is_video = stream.codec_context, kind.pixels == "yuv420p"
    # Players want 4:2:0 chroma, which needs even sides, and guess the matrix unless told.
    codec.width, codec.height = (side + side % 2 * is_video for side in size)
    codec.pix_fmt, codec.time_base, stream.time_base = kind.pixels, _TICK, _TICK
    if is_video:
        codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
        codes = clip.color_codes if isinstance(clip, Video) else SRGB_CODES
        codec.color_primaries, codec.color_trc = codes
    return stream


def _as_bytes(pixels: Floats, color_space: str) -> NDArray[np.uint8]:
    return np.dstack([to_bytes(pixels[..., :3], color_space), to_bytes(pixels[..., 3:], "srgb")])


def _frame(image: NDArray[np.uint8], kind: _Kind, scaler: VideoReformatter) -> av.VideoFrame:
    if kind.pixels == "pal8":
        # The last colour is kept for what is transparent.
        opaque = Image.fromarray(image[..., :3])
        dithered = opaque.quantize(palette=opaque.quantize(255))
        colors = np.reshape(dithered.getpalette() or [], (-1, 3))[:255]
        palette = np.zeros((256, 4), np.uint8)
        palette[:255, 0], palette[: len(colors), 1:] = 255, colors
        indices = np.where(image[..., 3] < 128, 255, np.asarray(dithered)).astype(np.uint8)
        return av.VideoFrame.from_ndarray((indices, palette), "pal8")  # type: ignore[arg-type]
    if kind.pixels != "yuv420p":
        return scaler.reformat(av.VideoFrame.from_ndarray(image, "rgba"), format=kind.pixels)
    even = np.pad(image, [(0, image.shape[0] % 2), (0, image.shape[1] % 2), (0, 0)], "edge")
    return scaler.reformat(
        av.VideoFrame.from_ndarray(even, "rgba"),
        format=kind.pixels,
        dst_colorspace=Colorspace.ITU709,
        dst_color_range=ColorRange.MPEG,
    )


def _sound_packets(
    given: Any, output: Any, kind: _Kind, origin: float, path: Path
) -> Iterator[Any]:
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
