"""The shapes of compressed grids. A texel at zero costs next to nothing, so they are generous."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ..base import checks
from ..checkpoint.codecs.codec import Codec
from ..checkpoint.codecs.compressed import COMPRESSED, FINE, WIDE
from .encoding import Preview
from .grid import Grid, room_of
from .grid_layout import Layout, Proportion
from .room import Room

# From fine to coarse. The coarse levels hold the picture's colours, and need more than 31 values.
_SIDES, _CODECS = (1, 1 / 2, 1 / 4, 1 / 10), (None, None, WIDE, WIDE)
_CHANNELS = ((1, 2, 2, 4), (2, 2, 4, 4), (4, 4, 4, 4))
# Once the finest level has a texel for each pixel, it takes more channels to reach this.
_VALUES_PER_BYTE = 4
_VELOCITY_SHARE = 0.1  # of the room
_BACKDROP_SHARE = 1 / 8
_SMOOTH = 0.01  # the root mean square of second differences
_LEAST_STILL_DETAIL = 0.3  # of all the detail, for a backdrop to be worth reading


def pyramid(layout: Layout, depth: int, room: Room) -> tuple[Grid, ...]:
    room = room._replace(gpu=min(room.gpu, 0.9 * checks.MOST_TRAINED_VALUES))
    found: tuple[Grid, ...] = ()
    for channels in _CHANNELS:
        levels = [Proportion(*row) for row in zip(_SIDES, (1,) * 4, channels, _CODECS, strict=True)]
        wider = layout.finest(levels, depth, room)
        if found and wider[0].size != found[0].size:
            break
        found = wider
        if sum(grid.values for grid in found) >= _VALUES_PER_BYTE * room.file:
            break
    return found


def moving_pyramid(
    layout: Layout, keyframes: int, room: Room
) -> tuple[tuple[Grid, ...], tuple[Grid, ...]]:
    """The keyframes' levels, and the velocity's."""
    levels = (Proportion(1, 1, 2, FINE), Proportion(1 / 4, 1 / 2, 2, WIDE))
    width, height = pyramid(layout, keyframes, room)[0].size[:2]
    coarse = replace(layout, largest=(math.ceil(width / 6), math.ceil(height / 6)))
    depth = min(keyframes, max(5, keyframes // 2 + 1))
    velocity = coarse.finest(levels, depth, room.share(_VELOCITY_SHARE))
    return pyramid(layout, keyframes, room.less(room_of(velocity))), velocity


def backdrop(layout: Layout, room: Room) -> tuple[Grid, ...]:
    """For the detail that stays still, which every keyframe would otherwise repeat."""
    levels = (Proportion(1, 1, 2), Proportion(1 / 3, 1, 4, WIDE))
    return layout.finest(levels, 1, room.share(_BACKDROP_SHARE))


def codec_for(preview: Preview) -> Codec:
    """For the fine levels. Some samplers round what they filter from bytes, and where the picture
    is smooth, that is all the grain there is when it is drawn larger."""
    if min(preview.size) < 3:
        return COMPRESSED
    curves = [np.mean(np.diff(each, 2, axis) ** 2) for each in preview.frames() for axis in (0, 1)]
    return WIDE if np.mean(curves) < _SMOOTH**2 else COMPRESSED


def has_backdrop(preview: Preview) -> bool:
    """Whether much of the detail is in the mean of the frames too."""
    total, detail, count = np.zeros(()), 0.0, 0
    for frame in preview.frames():
        total, detail, count = total + frame, detail + _detail(frame), count + 1
    return _detail(total / count) > _LEAST_STILL_DETAIL * detail / count


def _detail(frame: np.ndarray) -> float:
    return sum(float(np.square(np.diff(frame, 1, axis), dtype=np.float64).sum()) for axis in (0, 1))
