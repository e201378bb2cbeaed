"""The viewer's frame rate while training, and its memory over a long run, in a real window."""

import os
import shutil
import statistics
import sys
import time

import psutil

from learned_shader.gpu.offscreen import render_pixels
from learned_shader.sources.scene import Scene
from learned_shader.viewer.app import App
from learned_shader.viewer.opening import Opening
from learned_shader.viewer.window import check_display, run_window

from harness import report, start

SIZE = (256, 256)
FRAMES = 5000
SETTLING = 500


def branching_scene(device):
    """A scene that branches on its parameter is what makes lavapipe leak, given the chance."""
    costly = "".join(f"c = sin(c * {n}.5 + c.yzx);" for n in range(60))
    scene = Scene(
        device,
        "branching",
        f"""fn scene(xy: vec2f, p: f32) -> vec4f {{
            var c = xy.xyx;
            if p > 0.5 {{ {costly} }} else if p > 0.2 {{ c *= p; }} else if p > 0.1 {{ c += p; }}
            if p < -0.5 {{ c = c.zxy * p; }}
            return vec4f(c, 1.0);
        }}""",
    )
    memory = []
    for _ in range(2):
        for index in range(300):
            render_pixels(device, scene.render, (16, 16), index / 150 - 1)
        memory.append(resident_megabytes())
    growth = memory[1] / memory[0]
    report("Memory over 300 draws of a branching scene", f"{growth:.3f}x", "flat", growth < 1.03)


def resident_megabytes():
    return psutil.Process().memory_info().rss / 1e6


def main():
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        runner = shutil.which("xvfb-run") or sys.exit("With no display, this needs xvfb-run.")
        os.execv(runner, [runner, "-a", "-s", "-screen 0 1600x900x24", sys.executable, *sys.argv])
    check_display()
    device, _ = start(__doc__, ["timestamp-query"])
    times, memory = [], []

    class Measured(App):
        def advance(self, now):
            times.append(time.perf_counter())
            if len(times) % SETTLING == 0:
                memory.append(resident_megabytes())
            super().advance(now)

    session = Opening("stripe", None, {"size": SIZE}).session(device)
    run_window(Measured(session, None, print), FRAMES, None)

    rates = [100 / (times[at + 100] - times[at]) for at in range(10, FRAMES - 100, 100)]
    rate = statistics.median(rates)
    words = f"{rate:.1f} frames/s ({min(rates):.1f} to {max(rates):.1f})"
    report("Viewer training on stripe at 256x256", words, "10", rate >= 10)
    growth = memory[-1] / memory[0]
    words = f"{growth:.3f}x ({memory[0]:.0f} to {memory[-1]:.0f} MB)"
    report(f"Memory at frame {FRAMES} over frame {SETTLING}", words, "flat", growth < 1.03)
    branching_scene(device)


if __name__ == "__main__":
    main()
