"""Opens a shader for the sake of one function whose arguments are to be traced."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import wgpu

from ...base.errors import ArgumentError, LearnedShaderError
from ...base.text import read_text, text_digest
from ...sampling.lattice import Jitter
from ...sampling.source import Retimed, Settings, Source, Values
from ...signature.domains.traced import Traced
from ...signature.varying import NoRangeError
from .site import HasSites, Site


class InPlace(Retimed):
    """It draws the shader's own picture."""

    domain_name = Traced.name

    def __init__(self, picture: Source, site: Site, ranges: Mapping[str, Any]) -> None:
        """`ranges` has those that the user gave for the function's own arguments."""
        super().__init__(picture, picture.default_range)
        self.picture, self.site, self.ranges = picture, site, ranges
        self.name, self.timeless = f"{site.name} of {picture.name}", picture.timeless
        self.digest = text_digest(f"{picture.digest} {site.name}")
        self.fixed_state = f"The function {site.name}, as it is called in: {picture.fixed_state}"
        self.original, self.kept_file = None, site.file

    def _render(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        values: Values,
        jitter: Jitter,
        timestamp_writes: dict[str, object] | None,
    ) -> None:
        self.picture.render(encoder, frame, values, jitter, timestamp_writes)


def open_function(opened: Callable[[Settings], Source], path: Path, settings: Settings) -> Source:
    """In its place, if an argument has no range and the file has a picture. Otherwise by itself."""
    name, vary = settings["function"], settings["vary"]
    text = read_text(path)
    heads = re.findall(rf"\w\s+{re.escape(name)}\s*\(([^()]*)\)(?:\s|\\[nrt])*(?:\{{|->)", text)
    labels = [set(re.findall(r"(\w+)\s*(?::[^,]*)?(?:,|$)", each)) for each in heads]
    if any(each <= vary.keys() for each in labels):
        return opened(settings)
    # A name may be both an argument's and a uniform's.
    uniforms = re.findall(r"\b(?:override|uniform>|uniform\s+\w+)\s+(\w+)", text)
    own = set[str]().union(*labels) - {*uniforms}
    options = {k: v for k, v in settings.options.items() if k not in ("function", "vary")}
    options |= {"vary": sliders} if (sliders := {k: vary[k] for k in vary if k not in own}) else {}
    try:
        picture = opened(replace(settings, options=options))
        sites = picture.sites() if isinstance(picture, HasSites) else []
        reason = f"the picture of {path.name} never calls it"
    except LearnedShaderError as error:
        sites, reason = [], str(error)
    sites = [each for each in sites if each.name == name and each.is_of_numbers]
    if not sites:
        try:
            return opened(settings)
        except NoRangeError as error:
            raise NoRangeError(f"{error}\nIts calls cannot be traced, because {reason}") from None
    # One overload most often calls the others.
    site = max(sites, key=lambda each: each.cost)
    if site.problem:
        raise ArgumentError(
            f"{site.file}:{site.place.line}: {name} cannot be learned: {site.problem}."
        )
    return InPlace(picture, site, {k: v for k, v in vary.items() if k in own})
