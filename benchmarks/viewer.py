"""The viewer's frame rate while training, and its memory over a long run, in a real window."""

import os
import shutil
import statistics
import sys
import time

import psutil

from learned_shader.sources import open_source
from learned_shader.viewer.app import App
from learned_shader.viewer.session import Session
from learned_shader.viewer.window import check_display, run_window

from harness import report, start

SIZE = (256, 256)
FRAMES = 5000
SETTLING = 500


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
                memory.append(psutil.Process().memory_info().rss / 1e6)
            super().advance(now)

    session = Session(device, open_source(device, "stripe"), None, SIZE)
    run_window(Measured(session, None, print), FRAMES, None)

    rates = [100 / (times[at + 100] - times[at]) for at in range(10, FRAMES - 100, 100)]
    rate = statistics.median(rates)
    words = f"{rate:.1f} frames/s ({min(rates):.1f} to {max(rates):.1f})"
    report("Viewer training on stripe at 256x256", words, "10", rate >= 10)
    growth = memory[-1] / memory[0]
    words = f"{growth:.3f}x ({memory[0]:.0f} to {memory[-1]:.0f} MB)"
    report(f"Memory at frame {FRAMES} over frame {SETTLING}", words, "flat", growth < 1.03)


if __name__ == "__main__":
    main()
