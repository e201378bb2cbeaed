"""What the user is looking at, and where that falls in the window. Units are logical pixels."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

from ..base.checks import Size

Point = tuple[float, float]

MODES = ("all", "source", "learned", "error", "wipe", "input")
CAPTION_HEIGHT = 26
MAX_ZOOM = 256.0
FIELD = 4 / 3  # the height of a camera's view at a depth of 1, before any zoom
_GAP = 8


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def __and__(self, other: Rect) -> Rect:
        return Rect(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def holds(self, point: Point) -> bool:
        return self.left <= point[0] < self.right and self.top <= point[1] < self.bottom

    @property
    def is_empty(self) -> bool:
        return self.right <= self.left or self.bottom <= self.top


@dataclass(frozen=True)
class Panel:
    shows: str  # one of the panes
    visible: Rect  # the part of the window that it covers
    origin: Point  # where the frame's top left corner falls
    scale: float  # window pixels per frame pixel

    def to_frame(self, point: Point) -> Point:
        return (point[0] - self.origin[0]) / self.scale, (point[1] - self.origin[1]) / self.scale


@dataclass
class Camera:
    """In the middle of a sky. It is turned right and up by these angles, in radians."""

    yaw: float = 0.0
    pitch: float = 0.3

    def to_frame(self, x: float, y: float) -> Point:
        """Shares of the frame, for a ray this far right and down at a depth of 1.

        wgsl/viewer/display.wgsl does the same.
        """
        sine, cosine = math.sin(self.pitch), math.cos(self.pitch)
        up, ahead = sine - y * cosine, cosine + y * sine
        turn = (self.yaw + math.atan2(x, ahead)) / math.tau
        return (turn + 0.5) % 1, 0.5 - math.atan2(up, math.hypot(x, ahead)) / math.pi


@dataclass
class View:
    frame: Size
    area: Rect = Rect(0, 0, 0, 0)  # noqa: RUF009  (a tuple, so it is safe to share)
    mode: str = MODES[0]
    zoom: float = 1.0
    centre: Point = (0.5, 0.5)  # the point of the frame in the middle of each panel
    wipe: float = 0.5  # the divider's share of the way across the picture
    error_gain: float = 8.0
    exposure: float = 0.0  # stops
    mark_held_out: bool = False
    camera: Camera | None = None  # while looking around in a sky
    pixel_ratio: float = 1.0  # the screen's pixels to one of the window's
    panes: tuple[str, ...] = ("source", "learned", "error")  # and before them, a filter's input

    @property
    def modes(self) -> list[str]:
        together = ("all", "wipe") if len(self.panes) > 1 else ()
        return [mode for mode in MODES if mode in (*self.panes, *together)]

    @property
    def needs_source(self) -> bool:
        return self.mode != "learned"

    @property
    def needs_learned(self) -> bool:
        return self.mode != "source"

    @property
    def magnification(self) -> float:
        """The screen's pixels to one of the frame's."""
        return next((panel.scale for panel in self.panels()), 0.0) * self.pixel_ratio

    def panels(self) -> list[Panel]:
        """Empty when the window is too small to show anything."""
        if self.mode == "all":
            count = len(self.panes)
            grids = [self._cells(count // rows, rows) for rows in range(1, 5) if count % rows == 0]
            cells = max(grids, key=lambda cells: self._fit(cells[0]))
            panels = list(map(self._panel, self.panes, cells))
        elif self.mode == "wipe":
            left = "source" if "source" in self.panes else "input"
            whole = self._panel(left, self._cells(1, 1)[0])
            split = whole.visible.left + self.wipe * (whole.visible.right - whole.visible.left)
            halves = whole.visible._replace(right=split), whole.visible._replace(left=split)
            panels = [
                Panel(shows, half, whole.origin, whole.scale)
                for shows, half in zip((left, "learned"), halves, strict=True)
            ]
        else:
            panels = [self._panel(self.mode, self._cells(1, 1)[0])]
        return panels if panels[0].scale > 0 else []

    def panel_at(self, point: Point) -> Panel | None:
        return next((panel for panel in self.panels() if panel.visible.holds(point)), None)

    def pixel_at(self, point: Point) -> tuple[int, int] | None:
        if (panel := self.panel_at(point)) is None:
            return None
        x, y = panel.to_frame(point)
        if self.camera:
            ray = (
                (at - side / 2) / self.frame[1] * FIELD
                for at, side in zip((x, y), self.frame, strict=True)
            )
            across, down = self.camera.to_frame(*ray)
            x, y = across * self.frame[0], down * self.frame[1]
        return min(int(x), self.frame[0] - 1), min(int(y), self.frame[1] - 1)

    def zoom_at(self, point: Point, factor: float) -> None:
        """Keeps what is under `point` in place."""
        if (panel := self.panel_at(point)) is None:
            return
        before = self.zoom
        self.zoom = min(max(before * factor, 1.0), MAX_ZOOM)
        if self.camera:
            return
        x, y = panel.to_frame(point)
        share = 1 - before / self.zoom
        self._move_centre(
            (x / self.frame[0] - self.centre[0]) * share,
            (y / self.frame[1] - self.centre[1]) * share,
        )

    def pan(self, dx: float, dy: float) -> None:
        for panel in self.panels()[:1]:
            if camera := self.camera:
                angle = FIELD / (panel.scale * self.frame[1])
                camera.yaw -= dx * angle
                camera.pitch = min(max(camera.pitch + dy * angle, -math.pi / 2), math.pi / 2)
                return
            self._move_centre(-dx / panel.scale / self.frame[0], -dy / panel.scale / self.frame[1])

    def move_wipe(self, x: float) -> None:
        if self.mode == "wipe" and (panels := self.panels()):
            left, right = panels[0].visible.left, panels[1].visible.right
            self.wipe = min(max((x - left) / (right - left), 0.0), 1.0)

    def fit(self) -> None:
        self.zoom, self.centre = 1.0, (0.5, 0.5)

    def _move_centre(self, dx: float, dy: float) -> None:
        edge = 0.5 / self.zoom
        x, y = self.centre[0] + dx, self.centre[1] + dy
        self.centre = min(max(x, edge), 1 - edge), min(max(y, edge), 1 - edge)

    def _cells(self, columns: int, rows: int) -> list[Rect]:
        width = (self.area.right - self.area.left - _GAP) / columns
        height = (self.area.bottom - self.area.top - _GAP) / rows
        return [
            Rect(
                self.area.left + column * width + _GAP,
                self.area.top + row * height + CAPTION_HEIGHT,
                self.area.left + (column + 1) * width,
                self.area.top + (row + 1) * height,
            )
            for row in range(rows)
            for column in range(columns)
        ]

    def _fit(self, cell: Rect) -> float:
        across, down = cell.right - cell.left, cell.bottom - cell.top
        return min(across / self.frame[0], down / self.frame[1])

    def _panel(self, shows: str, cell: Rect) -> Panel:
        scale = self._fit(cell) * self.zoom
        width, height = self.frame[0] * scale, self.frame[1] * scale
        left = (cell.left + cell.right) / 2 - self.centre[0] * width
        top = (cell.top + cell.bottom) / 2 - self.centre[1] * height
        return Panel(shows, cell & Rect(left, top, left + width, top + height), (left, top), scale)
