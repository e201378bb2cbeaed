import gc
import weakref

import numpy as np

from learned_shader.gpu.recording import Arguments, record_pass
from learned_shader.mlp import kernels

from support import gradient_image, noise_image, state_bytes, train, upload


def test_each_value_arrives_in_its_turn(device):
    arguments, count = Arguments(device, 4096), 40
    arguments.buffer = device.create_buffer(size=4096, usage="COPY_SRC|COPY_DST")
    seen = device.create_buffer(size=4 * count, usage="COPY_SRC|COPY_DST")
    encoder = device.create_command_encoder()
    for number in range(count):
        arguments.record(encoder, np.full(1024, number, np.uint32).tobytes())
        encoder.copy_buffer_to_buffer(arguments.buffer, 4092, seen, 4 * number, 4)
    device.queue.submit([encoder.finish()])
    assert np.frombuffer(device.queue.read_buffer(seen), np.uint32).tolist() == list(range(count))


def test_a_call_is_one_pass_with_two_dispatches_a_step(device, trainer, frame, monkeypatch):
    passes = []

    def counting(encoder, dispatches, *rest):
        passes.append(len(dispatches))
        record_pass(encoder, dispatches, *rest)

    monkeypatch.setattr(kernels, "record_pass", counting)
    for iterations in (8, 256):
        train(device, trainer, frame, 0, iterations)
    assert passes == [2 + 2 * 8, 2 + 2 * 256]


def test_the_trainer_does_not_keep_the_hosts_textures_alive(device, trainer):
    texture = upload(device, gradient_image())
    view = texture.create_view()
    for given in (texture, view):
        train(device, trainer, given)
    watched = weakref.ref(texture)
    del texture, view, given
    gc.collect()
    assert watched() is None
    assert not trainer._kernels._frames._entries


def test_a_new_texture_is_never_taken_for_an_old_one(device, trainer):
    def run(textures):
        trainer.reset()
        for _ in range(6):
            train(device, trainer, next(textures), 0, 1)
        return state_bytes(trainer)

    def made():
        return (upload(device, noise_image(8, 8, seed)) for seed in range(6))

    # Made one at a time, each may get the address of the one before.
    assert run(made()) == run(iter(list(made())))
