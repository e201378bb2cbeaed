"""The controls and readouts along the bottom of the window."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from imgui_bundle import ImVec2, ImVec4, imgui, implot

from ..base import checks
from ..options.table import OPTIONS
from ..signature.axis import Axis
from ..targets.writer import formats_for
from .app import EXPOSURES, GAINS, PLAY_MODES, RATES, App
from .view import MODES

HEIGHT = 264
ACCENT = ImVec4(0.35, 0.78, 0.85, 1.0)
HELD_OUT = ImVec4(1.0, 0.8, 0.2, 1.0)

_COLUMN_WIDTHS = (300, 372, 232)
_LEAST_PLOT_WIDTH = 320
_LABEL_WIDTH = 150
_CLAMP = imgui.SliderFlags_.always_clamp.value
_LOG = _CLAMP | imgui.SliderFlags_.logarithmic.value
_UNROUNDED = imgui.SliderFlags_.no_round_to_format.value
_NO_TYPING = imgui.SliderFlags_.no_input.value
_FLAGS = imgui.WindowFlags_
FIXED_WINDOW = _FLAGS.no_title_bar.value | _FLAGS.no_resize.value | _FLAGS.no_move.value
FIXED_WINDOW |= _FLAGS.no_nav.value
_BUDGETS = (None, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096)
_TIMES = {"source": "source_ms", "training": "train_ms", "learned": "evaluate_ms"}


def set_style() -> None:
    style = imgui.get_style()
    style.window_border_size = 0
    style.frame_rounding = style.grab_rounding = 4
    style.window_padding, style.item_spacing = ImVec2(14, 8), ImVec2(8, 6)
    style.cell_padding = ImVec2(12, 0)
    colors = {
        (0.11, 0.115, 0.14): ("window_bg", "popup_bg"),
        (0.18, 0.19, 0.23): ("frame_bg",),
        (0.22, 0.24, 0.3): ("button", "frame_bg_hovered", "header"),
        (0.28, 0.36, 0.44): ("button_hovered", "button_active", "frame_bg_active"),
        (0.6, 0.62, 0.68): ("text_disabled",),
        (0.2, 0.38, 0.44): ("slider_grab", "slider_grab_active"),
        (ACCENT.x, ACCENT.y, ACCENT.z): ("check_mark",),
    }
    for color, names in colors.items():
        for name in names:
            style.set_color_(imgui.Col_[name].value, ImVec4(*color, 1.0))


def draw_panel(app: App, top: float, width: float) -> None:
    imgui.set_next_window_pos(ImVec2(0, top))
    imgui.set_next_window_size(ImVec2(width, HEIGHT))
    # In a narrow window the panel scrolls, so that no control is out of reach.
    columns_width = sum(_COLUMN_WIDTHS) + 24 * len(_COLUMN_WIDTHS)
    imgui.set_next_window_content_size(
        ImVec2(max(width - 28, columns_width + _LEAST_PLOT_WIDTH), 0)
    )
    imgui.begin("controls", None, FIXED_WINDOW | _FLAGS.horizontal_scrollbar.value)
    _model(app)
    if imgui.begin_table("columns", 4):
        for column_width in _COLUMN_WIDTHS:
            imgui.table_setup_column("", imgui.TableColumnFlags_.width_fixed.value, column_width)
        imgui.table_setup_column("", imgui.TableColumnFlags_.width_stretch.value)
        for column in (_learning, _looking, _output, _scores):
            imgui.table_next_column()
            imgui.push_item_width(-_LABEL_WIDTH)
            column(app)
            imgui.pop_item_width()
        imgui.end_table()
    imgui.end()


def _keys(keys: str) -> None:
    imgui.same_line()
    imgui.text_colored(ACCENT, keys)


def _button(label: str, keys: str, action: Callable[[], None], width: float = 0) -> None:
    if imgui.button(label, ImVec2(width, 0)):
        action()
    _keys(keys)


def _slider(
    label: str, text: str, value: float, low: float, high: float, flags: int = _CLAMP
) -> float:
    """Its text goes in the half that the handle is not in, so that the two never meet."""
    corner, width = imgui.get_cursor_screen_pos(), imgui.calc_item_width()
    # What follows ## is not shown. Its digits say how fine a logarithmic slider is.
    changed, moved = imgui.slider_float(label, value, low, high, "##%.6f", flags | _UNROUNDED)
    if imgui.is_item_active() and imgui.get_io().want_text_input:
        text = ""
    is_right = value > (math.sqrt(low * high) if flags == _LOG else (low + high) / 2)
    padding = imgui.get_style().frame_padding
    x = width - imgui.calc_text_size(text).x - 2 * padding.x if not is_right else 2 * padding.x
    color = imgui.get_color_u32(imgui.Col_.text.value)
    imgui.get_window_draw_list().add_text(ImVec2(corner.x + x, corner.y + padding.y), color, text)
    return moved if changed else value


def range_slider(label: str, value: float, low: float, high: float) -> float:
    """Over t, because the slider's own float32 is too coarse or too small for some ranges."""
    span = Axis(low, high)
    moved = _slider(
        label, f"{value:.{_digits(span)}g}", t := span.to_t(value, "clamp"), -1, 1, _NO_TYPING
    )
    return value if moved == t else span.from_t(moved)


def _choice(label: str, shown: str, names: Sequence[str], width: float) -> int | None:
    """The one that was just picked."""
    picked = None
    imgui.set_next_item_width(width)
    if imgui.begin_combo(label, shown, imgui.ComboFlags_.height_large.value):
        for at, name in enumerate(names):
            if imgui.selectable(name, name == shown)[0]:
                picked = at
        if imgui.is_key_pressed(imgui.Key.escape):
            imgui.close_current_popup()
        imgui.end_combo()
    return picked


def _model(app: App) -> None:
    session, switcher = app.session, app.switcher
    model, name = session.options.model, session.source.name if session.source else session.name
    imgui.align_text_to_frame_padding()
    # A file's name may hold bytes that are not text, which Dear ImGui would refuse.
    imgui.text_unformatted(name.encode(errors="replace").decode())
    imgui.same_line(0, 16)
    size = "{}x{}".format(*session.size)
    imgui.text_disabled(f"{size}, {model.describe()}, {model.describe_size()}")
    if not switcher:
        return
    imgui.same_line(0, 24)
    imgui.begin_disabled(switcher.busy)
    if (at := _choice("##model", switcher.model or "model", switcher.models, 90)) is not None:
        switcher.model = switcher.models[at]
    if session.kind.name in OPTIONS["max_kib"].kinds:
        imgui.same_line(0, 4)
        names = list(map(_budget, _BUDGETS))
        if (at := _choice("##budget", _budget(switcher.max_kib), names, 130)) is not None:
            switcher.max_kib = _BUDGETS[at]
    imgui.same_line(0, 4)
    if imgui.button("Start anew with these"):
        switcher.replace(session)
    if app.quality_check.growth and app.quality_check.growth.next_model:
        imgui.same_line(0, 16)
        _button("Step up", "U", app.step_up)
    imgui.end_disabled()


def _budget(kib: int | None) -> str:
    return f"{kib:,} KiB" if kib else "usual budget"


def counted(count: float, noun: str) -> str:
    number = f"{count:.1f}" if 0 < count < 0.95 else f"{count:,.0f}"
    return f"{number} {noun}{'' if number == '1' else 's'}"


def _learning(app: App) -> None:
    session, trainer, readouts = app.session, app.session.trainer, app.readouts
    imgui.separator_text("Learning")
    if trainer:
        label = "Pause###learn" if session.learning else "Learn###learn"
        _button(label, "Space", app.toggle_learning, 70)
        imgui.same_line(0, 20)
        _button("Reset", "R", app.reset, 70)
        steps = session.steps_per_frame
        moved = _slider("steps a frame", str(steps), steps, 1, checks.MAX_ITERATIONS, _LOG)
        app.set_steps_per_frame(round(moved))
        _keys("↓ ↑")
        rate = trainer.learning_rate
        if (moved := _slider("learning rate", f"{rate:.2g}", rate, *RATES, _LOG)) != rate:
            app.scale_learning_rate(moved / rate)
        _keys("[  ]")
        speed = readouts.samples_per_second / 1000
        imgui.text(f"{counted(trainer.steps, 'step')}, {speed:,.0f}k samples a second")
    else:
        imgui.text_wrapped("To compare it or learn on, run: view SOURCE --checkpoint DIR")
    imgui.text(f"{counted(readouts.frames_per_second, 'frame')} a second")
    if not readouts.timings:
        imgui.text_disabled("No timestamp queries, so no pass times")
    for name, key in _TIMES.items():
        if key in readouts.timings and (session.learning or name != "training"):
            imgui.text_disabled(f"{name} pass")
            imgui.same_line(110)
            imgui.text(f"{readouts.timings[key]:.{2 if readouts.timings[key] < 10 else 0}f} ms")


def _looking(app: App) -> None:
    view, session = app.view, app.session
    imgui.separator_text("View")
    if len(view.modes) > 1:
        for mode in view.modes:
            chosen = mode == view.mode
            if chosen:
                imgui.push_style_color(imgui.Col_.button.value, ImVec4(0.17, 0.42, 0.48, 1))
            if imgui.button(mode):
                app.show(mode)
            imgui.pop_style_color(int(chosen))
            imgui.same_line(0, 4)
        _keys(f"1-{MODES.index(view.modes[-1]) + 1}")
    if not session.range.still:
        name = session.signature.parameter_name
        if (moved := range_slider(name, session.parameter, *session.range)) != session.parameter:
            app.scrub(moved)
        _keys("← →")
    view.exposure = _slider("exposure", f"{view.exposure:+.1f} stops", view.exposure, *EXPOSURES)
    _keys("-  =")
    if session.source:
        view.error_gain = _slider(
            "error gain", f"{view.error_gain:.0f}", view.error_gain, *GAINS, _LOG
        )
        _keys("<  >")
    if not session.range.still:
        if imgui.checkbox("play", app.playing)[0]:
            app.toggle_playing()
        _keys("P")
        imgui.same_line(0, 20)
        if (at := _choice("##play", app.play_mode, PLAY_MODES, 142)) is not None:
            app.play_mode = PLAY_MODES[at]
        _keys("M")
    if not session.signature.domain.is_scattered:
        _, view.mark_held_out = imgui.checkbox("mark held-out pixels", view.mark_held_out)
        _keys("H")
    if session.signature.domain.looks_around:
        imgui.same_line(0, 20)
        if imgui.checkbox("look around", view.camera is not None)[0]:
            app.toggle_looking_around()
        _keys("L")
    _button("Fit", "0", view.fit, 50)
    imgui.same_line(0, 20)
    zoom = f"Wheel zooms ({view.magnification:.0%}), drag pans"
    imgui.text_disabled("Wheel zooms, drag turns" if view.camera else zoom)


def _digits(span: Axis) -> int:
    """Enough to show about a thousandth of the range."""
    return 4 + max(0, math.floor(math.log10(max(map(abs, span)) / (span.high - span.low))))


def _output(app: App) -> None:
    def ask_for_screenshot() -> None:
        app.wants_screenshot = True

    imgui.separator_text("Keep")
    if app.session.trainer:
        _button("Save checkpoint", "S", app.save, 190)
    formats = formats_for(app.session.kind.format, app.session.options.model.signature)
    if (at := _choice("##format", app.export_format, formats, 116)) is not None:
        app.export_format = formats[at]
    imgui.same_line(0, 4)
    _button("Export", "E", app.export, 70)
    _button("Screenshot", "C", ask_for_screenshot, 190)
    imgui.text_disabled("Hide the controls")
    _keys("Tab")
    imgui.text_disabled("Close")
    _keys("Esc")


def _scores(app: App) -> None:
    if app.session.source is None:
        return
    readouts, metrics = app.readouts, app.readouts.metrics
    display = app.quality_check.display
    whole = f"{display.psnr:.1f} dB as displayed. " if display else ""
    imgui.separator_text(f"{whole}This frame's PSNR")
    if metrics is None:
        idle = "Not measured while the source is idle"
        imgui.text_disabled(
            "The source has no valid pixel here" if readouts.no_valid_pixel else idle
        )
    elif metrics.scored_on == "points":
        imgui.text(f"{metrics.psnr:.1f} dB on this slice")
    elif metrics.scored_on == "all":
        imgui.text(f"{metrics.psnr:.1f} dB on all pixels: none of these were held out")
    else:
        imgui.text_colored(HELD_OUT, f"held out {metrics.psnr:.1f} dB")
        if metrics.trained:
            imgui.same_line(0, 16)
            imgui.text_colored(ACCENT, f"trained {metrics.trained.psnr:.1f} dB")
    if metrics and metrics.peak > 1:
        imgui.same_line(0, 16)
        imgui.text_disabled(f"peak {metrics.peak:.3g}")

    flags = implot.Flags_.canvas_only.value | implot.Flags_.no_inputs.value
    if implot.begin_plot("##psnr", ImVec2(-1, HEIGHT - 112), flags | implot.Flags_.no_frame.value):
        fit = implot.AxisFlags_.auto_fit.value
        implot.setup_axes("", "", fit, fit)
        implot.setup_axis_format(implot.ImAxis_.y1.value, "%g dB")
        if readouts.history:
            first, last = readouts.history[0][0], readouts.history[-1][0]
            ticks = sorted({round(first + share * (last - first)) for share in (0.15, 0.5, 0.85)})
            labels = [f"step {tick:,}" for tick in ticks]
            implot.setup_axis_ticks(implot.ImAxis_.x1.value, list(map(float, ticks)), labels, False)
        steps, trained, held_out = np.array(readouts.history, float).reshape(-1, 3).T.copy()
        for name, values, color, weight in [
            ("trained", trained, ACCENT, 3.5),
            ("held out", held_out, HELD_OUT, 1.5),
        ]:
            implot.plot_line(name, steps, values, **_line_style(color, weight))
        implot.end_plot()


def _line_style(color: ImVec4, weight: float) -> dict[str, Any]:
    """Keywords for the next line. Intel Macs have only imgui-bundle 1.92.5, which has no `Spec`."""
    if hasattr(implot, "Spec"):
        return {"spec": implot.Spec(line_color=color, line_weight=weight)}
    implot.set_next_line_style(color, weight)  # type: ignore[attr-defined]
    return {}
