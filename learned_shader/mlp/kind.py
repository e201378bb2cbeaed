"""Coordinate networks, as the commands and the viewer see them."""

from __future__ import annotations

from functools import partial
from importlib import import_module
from typing import Any

from ..kinds.kind import Kind
from ..kinds.task import Request
from ..signature.domains import DOMAINS
from .check import check_network
from .description import AUTO, PRESETS
from .format import FORMAT
from .options import Options
from .shader import LearnedShader
from .task import check_request
from .trainer import Trainer


def _by_domain(function: str, request: Request) -> Any:
    """The checkpoint's domain decides, or else the source's."""
    saved, source = request.saved, request.target
    name = saved.signature.domain.name if saved else source.domain_name if source else ""
    module = DOMAINS.get(name, DOMAINS["picture"]).tasks
    return getattr(import_module(f"..{module}", __package__), function)(request)


KIND = Kind(
    format=FORMAT,
    viewer_steps=16,
    presets=(*PRESETS, AUTO),
    options=Options,
    trainer=Trainer,
    frozen=LearnedShader,
    # `wide` has all that `deep` would try.
    checks={name: partial(check_network, preset=name) for name in PRESETS if name != "deep"},
    check_request=check_request,
    task=partial(_by_domain, "task"),
    player=partial(_by_domain, "player"),
)
