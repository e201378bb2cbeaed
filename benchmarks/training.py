"""Whole steps of the default model, in turn with the peers."""

import statistics
from functools import partial
from pathlib import Path

import numpy as np

from learned_shader import Trainer
from learned_shader.gpu.recording import Dispatch, record_pass
from learned_shader.gpu.storage import StorageArray
from learned_shader.gpu.templates import bind_group, compute_pipeline
from learned_shader.gpu.textures import read_texture
from learned_shader.gpu.tuning import helpful_features
from learned_shader.mlp import reference
from learned_shader.mlp.model import TINY

import motion_peers
import peers
from harness import T, fill_pool, finishing, report, report_ratio, stripe_frame, take_turns

STEPS = {256: 512, 4096: 128, 65536: 8}  # in a turn, for each batch size
ROUNDS = 11
TARGETS = {
    ("tuned", "JAX"): {256: 0.8, 4096: 1.2, 65536: 1.5},
    ("classic, no features", "JAX"): {4096: 0.5},
    ("classic, no features", "PyTorch"): {256: 1, 4096: 1},
}
# Forwards, for the weights' gradients, and backwards through all but the first layer.
MULTIPLY_ADDS = sum(
    (3 if layer.weight_start else 2) * layer.inputs * layer.outputs for layer in TINY.layers
)


def peak(device):
    """The most FP32 multiply-adds a second that anything here reaches."""
    workgroups = 128 if device.adapter.info["adapter_type"] == "CPU" else 16384
    pipeline = compute_pipeline(device, Path(__file__).with_name("peak.wgsl").read_text())
    results = StorageArray(device, 64, 1, in_texture=False).resource
    group = bind_group(device, pipeline.get_bind_group_layout(0), [results])
    work = [Dispatch(pipeline, group, workgroups)]
    rivals, count = peers.matrix_products()
    counts = dict.fromkeys(rivals, count) | {"WGSL": workgroups * 64 * 4096 * 48}
    rivals["WGSL"] = finishing(device, lambda encoder: record_pass(encoder, work))
    rates = {name: counts[name] / min(times) for name, times in take_turns(rivals, 5).items()}
    listed = ", ".join(f"{name} {rate / 1e9:.0f}" for name, rate in rates.items())
    report("Peak, in billions of multiply-adds a second", listed)
    return max(rates.values())


def our_steps(device, batch_size, recipe):
    frame, trainer = stripe_frame(device), Trainer(device, batch_size=batch_size, recipe=recipe)
    fill_pool(device, trainer, frame, max(1, 4096 // batch_size))
    return finishing(device, lambda encoder: trainer.train(encoder, frame, T, STEPS[batch_size]))


def compare(devices, frames, batch_size, most):
    """`classic` does the peers' work. `tuned` adds the preconditioner and the replay pool."""
    steps = STEPS[batch_size]
    rivals = {
        "PyTorch": partial(peers.Torch(frames, batch_size).train, steps),
        "JAX": partial(peers.Jax(frames, batch_size).train, steps),
    }
    ours = {
        recipe + suffix: our_steps(device, batch_size, recipe)
        for suffix, device in devices.items()
        for recipe in ("classic", "tuned")
    }
    seconds = take_turns(rivals | ours, ROUNDS)
    for name, times in seconds.items():
        rate = batch_size * steps / statistics.median(times)
        result = f"{rate / 1e6:.2f} million samples/s, {rate * MULTIPLY_ADDS / most:.1%} of peak"
        report(f"Batch {batch_size:,}, {name}", result, figure=rate / 1e6)
        for peer in rivals if name in ours else ():
            least = TARGETS.get((name, peer), {}).get(batch_size)
            report_ratio(f"  over {peer}", seconds[peer], times, least)


def compare_motion(device, frame, colors):
    """Both peers must first draw what the reference does."""
    batch_size, steps = 4096, 32
    trainer = Trainer(device, model="motion", batch_size=batch_size)
    fill_pool(device, trainer, frame, 4)
    model, rivals = trainer._model, {}
    points = np.random.default_rng(0).uniform(-1, 1, (99, 3)).astype(np.float32)
    weights = model.initial_parameters(42)
    weights[model.network_size :] = np.random.default_rng(0).uniform(-0.5, 0.5, model.encoding_size)
    expected = reference.forward(model, model.rounded(weights), points)
    for name, peer in {"PyTorch": motion_peers.Torch, "JAX": motion_peers.Jax}.items():
        found = peer(model, weights, colors, batch_size).predict(points)
        np.testing.assert_allclose(found, expected, atol=1e-3)
        first = peer(model, model.initial_parameters(42), colors, batch_size)
        rivals[name] = partial(first.train, steps)
    ours = finishing(device, lambda encoder: trainer.train(encoder, frame, T, steps))
    seconds = take_turns(rivals | {"ours": ours}, ROUNDS)
    for name, times in seconds.items():
        rate = batch_size * steps / statistics.median(times) / 1e6
        report(
            f"motion, batch {batch_size:,}, {name}", f"{rate:.2f} million samples/s", figure=rate
        )
    for peer in rivals:
        report_ratio(f"  over {peer}", seconds[peer], seconds["ours"], 1.5)


def run(device, adapter):
    report("The peers", peers.describe())
    most = peak(device)
    devices = {"": device}
    if helpful_features(device.adapter):
        devices[", no features"] = device.adapter.request_device_sync()
    frame = stripe_frame(device)
    colors = np.ascontiguousarray(read_texture(device, frame)[None, ..., :3])
    for batch_size in STEPS:
        compare(devices, peers.Frames(colors, np.float32([[T, 0, 0]])), batch_size, most)
    compare_motion(device, frame, colors[0])
