"""Images, videos and folders of frames, as sources."""

from __future__ import annotations

import hashlib
from pathlib import Path

import wgpu

from ..base import checks
from ..base.arrays import Floats
from ..base.errors import LearnedShaderError
from ..base.files import explained, file_digest
from ..gpu.textures import record_upload
from ..media.clip import Clip, settled
from ..media.folders import FrameFolder, is_pattern, pictures_in
from ..media.opening import open_clip
from ..media.picture_sets import PictureSet
from ..media.resampling import resample
from ..sampling.lattice import Jitter
from ..sampling.source import Settings, Source, Values, frame_at
from ..signature.axis import STILL, Axis
from ..signature.uniforms import PARAMETER
from .materials.choosing import is_material
from .materials.sets import MapSet


class Media(Source):
    """Shows a clip by the time in seconds. A clip of one frame is a still."""

    stored = True

    def __init__(
        self, device: wgpu.GPUDevice, path: Path, clip: Clip, digest: str, alpha: str
    ) -> None:
        self._device, self._clip, self._is_weighted = device, clip, alpha != "ignore"
        self._latest: tuple[tuple[int, checks.Size], Floats] | None = None
        self.name = path.resolve().name if path.name in ("", "..") else path.name
        self.digest = digest
        self.color_space, self.warnings = clip.color_space, clip.warnings
        self.default_size = checks.size(str(path), *clip.size)
        if len(clip.times) == 1:
            self.default_range = STILL
            self.fixed_state = f"Still image {self.name}"
        else:
            self.fixed_state = f"Animation {self.name}, {len(clip.times)} frames; time in seconds"
            self.frame_times, self.assorted = clip.times, clip.assorted
            self.default_range = Axis(0.0, clip.duration)

    def _render(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        values: Values,
        jitter: Jitter,
        timestamp_writes: dict[str, object] | None,
    ) -> None:
        pixels = self._pixels(
            frame_at(self._clip.times, values[PARAMETER]), (frame.width, frame.height)
        )
        record_upload(self._device, encoder, frame, pixels)

    def _pixels(self, index: int, size: checks.Size) -> Floats:
        if self._latest is None or self._latest[0] != (index, size):
            self._latest = (index, size), resample(self._clip.frame(index), size, self._is_weighted)
        return self._latest[1]


def open_media_file(device: wgpu.GPUDevice, path: Path, settings: Settings) -> Source:
    if is_pattern(path):
        return _open_frames(device, path, FrameFolder(path), settings)
    clip = open_clip(path)
    with explained(f"read {path}"):
        return Media(device, path, clip, file_digest(path), settings.alpha)


def open_folder(device: wgpu.GPUDevice, path: Path, settings: Settings) -> Source:
    if not settings.any_pictures and (settings["maps"] or is_material(path)):
        return MapSet(device, path, settings)
    folder: FrameFolder | PictureSet
    try:
        folder = FrameFolder(path)
        is_stray = 2 * len(folder.files) <= len(pictures_in(path))
        folder = PictureSet(path) if settings.any_pictures and is_stray else folder
    except LearnedShaderError:
        if not settings.any_pictures:
            raise
        folder = PictureSet(path)
    return _open_frames(device, path, folder, settings)


def _open_frames(
    device: wgpu.GPUDevice, path: Path, folder: FrameFolder | PictureSet, settings: Settings
) -> Source:
    with explained(f"read {path}"):
        digest = hashlib.sha256("".join(map(file_digest, folder.files)).encode()).hexdigest()
    return Media(device, path, settled(folder), digest, settings.alpha)
