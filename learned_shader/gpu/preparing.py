"""Builds something on a host's device from another thread, so that the host can go on drawing."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

import wgpu

from .resource import Resource
from .tuning import is_llvmpipe

Built = TypeVar("Built", bound=Resource)

_SWITCH_SECONDS = 0.0002
_ONE_AT_A_TIME = threading.Lock()


def prepared(device: wgpu.GPUDevice, build: Callable[[wgpu.GPUDevice], Built]) -> Future[Built]:
    outcome = Future[Built]()

    def run() -> None:
        try:
            with _ONE_AT_A_TIME, _taking_short_turns():
                if outcome.set_running_or_notify_cancel():
                    built = _built(device, build)
                else:
                    return
        except BaseException as error:
            outcome.set_exception(error)
        else:
            outcome.set_result(built)

    # OpenGL has one context, which a compile holds from start to end. wgpu aborts if it waits long.
    if device.adapter.info["backend_type"] == "OpenGL":
        run()
    else:
        # No daemon: a process that ends while its driver is compiling can crash.
        threading.Thread(target=run, name="learned-shader prepare").start()
    return outcome


def _built(device: wgpu.GPUDevice, build: Callable[[wgpu.GPUDevice], Built]) -> Built:
    if is_llvmpipe(device.adapter) and device.adapter.info["backend_type"] == "Vulkan":
        # It compiles in a device's queue, ahead of the host's next frame. So another device goes
        # first, and leaves the machine code in Mesa's cache.
        build(device.adapter.request_device_sync(required_features=sorted(device.features))).close()
    return build(device)


@contextmanager
def _taking_short_turns() -> Iterator[None]:
    """After each call into wgpu, the host's thread waits until this one has had its turn."""
    before = sys.getswitchinterval()
    sys.setswitchinterval(min(before, _SWITCH_SECONDS))
    try:
        yield
    finally:
        sys.setswitchinterval(before)
