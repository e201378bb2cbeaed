"""What keys and the mouse do."""

from __future__ import annotations

from typing import Any

from .app import EXPOSURES, GAINS, App, clamp
from .view import MODES

EVENTS = ("pointer_down", "pointer_move", "pointer_up", "pointer_leave", "wheel", "double_click")
_GRIP = 10  # how near the wipe's divider a press must be to take hold of it


def press_key(app: App, key: str) -> None:
    """`panel.py` shows each of these beside its control."""
    view = app.view
    match key.lower():
        case "1" | "2" | "3" | "4" | "5" | "6":
            app.show(MODES[int(key) - 1])
        case " ":
            app.toggle_learning()
        case "r":
            app.reset()
        case "u":
            app.step_up()
        case "arrowup" | "arrowdown" as name:
            app.set_steps_per_frame(app.session.steps_per_frame * (2 if name == "arrowup" else 0.5))
        case "[" | "]":
            app.scale_learning_rate(2 if key == "]" else 0.5)
        case "arrowleft" | "arrowright" as name:
            app.nudge(0.025 if name == "arrowright" else -0.025)
        case "p":
            app.toggle_playing()
        case "m":
            app.next_play_mode()
        case "l":
            app.toggle_looking_around()
        case "," | ".":
            view.error_gain = clamp(view.error_gain * (2 if key == "." else 0.5), GAINS)
        case "-" | "=":
            view.exposure = clamp(view.exposure + (1 if key == "=" else -1), EXPOSURES)
        case "h":
            view.mark_held_out = not view.mark_held_out
        case "0":
            view.fit()
        case "s":
            app.save()
        case "e":
            app.export()
        case "c":
            app.wants_screenshot = True
        case "tab":
            app.shows_controls = not app.shows_controls
        case "escape":
            app.wants_to_close = True


class Pointer:
    """Takes rendercanvas's events. A drag moves the wipe's divider, or else pans."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._drag: str | None = None

    def handle(self, event: dict[str, Any]) -> None:
        app, view, kind = self._app, self._app.view, event["event_type"]
        if kind == "pointer_leave":
            app.cursor = None
            return
        point = (event["x"], event["y"])
        previous, app.cursor = app.cursor or point, point
        if kind == "wheel":
            view.zoom_at(point, 2 ** clamp(-event["dy"] / 300, (-4, 4)))
        elif kind == "double_click" and view.panel_at(point):
            view.fit()
        elif kind == "pointer_down" and view.panel_at(point):
            divider = view.panels()[0].visible.right
            # Until the picture is zoomed there is nothing to pan, so any press takes the divider.
            is_fixed = view.zoom == 1 and not view.camera
            wiping = view.mode == "wipe" and (is_fixed or abs(point[0] - divider) <= _GRIP)
            self._drag = "wipe" if wiping else "pan"
        elif kind == "pointer_up":
            self._drag = None
        elif kind == "pointer_move" and self._drag == "pan":
            view.pan(point[0] - previous[0], point[1] - previous[1])
        if self._drag == "wipe":
            view.move_wipe(point[0])
