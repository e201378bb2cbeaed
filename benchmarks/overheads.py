"""What is not arithmetic: starting up, recording a call, and the size of the texture."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from learned_shader import Trainer
from learned_shader.gpu.adapters import open_device
from learned_shader.gpu.tuning import helpful_features

from harness import T, fill_pool, finishing, ratio, report, stripe_frame, take_turns

FIRST_STEP = """
import sys
from learned_shader import Trainer
from learned_shader.gpu.adapters import find_adapter, open_device

wanted = sys.argv[2] or None
device = open_device(wanted) if sys.argv[1] else find_adapter(wanted).request_device_sync()
frame = device.create_texture(size=(960, 540, 1), format="rgba16float", usage="TEXTURE_BINDING")
trainer, encoder = Trainer(device), device.create_command_encoder()
trainer.train(encoder, frame, 0.0, 1)
device.queue.submit([encoder.finish()])
print(trainer.loss, flush=True)
"""


def seconds_to_print(*arguments, cache=None):
    """From launching Python until its first line."""
    environment = {key: value for key, value in os.environ.items() if "SHADER_CACHE" not in key}
    # Mesa and NVIDIA keep their shader caches under this.
    environment |= {"XDG_CACHE_HOME": cache} if cache else {}
    began = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *arguments], env=environment, stdout=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        seconds = time.perf_counter() - began
        child.stdout.read()
    if child.returncode:
        sys.exit(f"Python failed on {arguments}")
    return seconds


def starting(device, adapter):
    kinds = {"First step": "features"}
    if helpful_features(device.adapter):
        kinds["  on a device with no features"] = ""
    for name, features in kinds.items():
        runs = []
        for _ in range(3):
            with tempfile.TemporaryDirectory() as cache:
                words = ("-c", FIRST_STEP, features, adapter or "")
                runs.append([seconds_to_print(*words, cache=cache) for _ in ("cold", "warm")])
        cold, warm = map(statistics.median, zip(*runs, strict=True))
        most = 3 if features else 7
        report(name, f"{cold:.1f} s cold, {warm:.1f} s warm", f"{most} s cold", cold <= most, cold)
    times = [seconds_to_print("-m", "learned_shader", "--help") for _ in range(9)]
    middle = statistics.median(times)
    report("--help", f"{middle:.2f} s", "0.3 s", middle < 0.3)


def recording(device):
    frame, times = stripe_frame(device, (64, 36)), []
    with Trainer(device) as trainer:

        def record(encoder):
            began = time.perf_counter()
            trainer.train(encoder, frame, T, 8)
            times.append(1000 * (time.perf_counter() - began))

        def record_eight(encoder):
            for _ in range(8):
                record(encoder)

        for name, work in {"once": record, "eight times": record_eight}.items():
            times.clear()
            one_frame = finishing(device, work)
            for _ in range(200):
                one_frame()
            middle = statistics.median(times)
            what = f"Python for train(iterations=8), {name} a frame"
            report(what, f"{middle:.3f} ms")


def texture_sizes(device):
    rivals, memory = {}, []
    for size in [(960, 540), (3040, 1710)]:
        frame, trainer = stripe_frame(device, size), Trainer(device)
        fill_pool(device, trainer, frame)
        rivals[size] = finishing(device, lambda e, t=trainer, f=frame: t.train(e, f, T, 512))
        memory.append(f"{trainer.allocated_bytes / 2**20:.1f}")
    small, large = take_turns(rivals, 21).values()
    report("A step's time at ten times the pixels", ratio(large, small)[1])
    report("  the trainer's MiB", " and ".join(memory), "equal", memory[0] == memory[1])


def run(device, adapter):
    starting(device, adapter)
    # Timestamps are optional, and asking for them takes more Python than the rest.
    recording(open_device(adapter))
    texture_sizes(device)
