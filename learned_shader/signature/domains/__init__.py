"""What a model is a function of. Each domain is a row below."""

from typing import NamedTuple


class DomainEntry(NamedTuple):
    place: str  # "module:class". It is imported when it is needed, so that `--help` is quick.
    # It is a way to read any source's picture, so `--domain` can ask for it by the row's name.
    reads_pictures: bool = False
    # The module whose `task` and `player` connect a model to a source and draw it.
    tasks: str = "mlp.task"


# A checkpoint is of the first one that recognises it.
DOMAINS = {
    "picture": DomainEntry("picture:Picture", reads_pictures=True),
    "direction": DomainEntry("sphere:Sphere", reads_pictures=True),
    "traced": DomainEntry("traced:Traced", tasks="in_place.task"),
    "function": DomainEntry("arguments:Arguments"),
    "inputs": DomainEntry("gbuffer:GBuffer"),
    "surface": DomainEntry("surface:Surface", tasks="materials.task"),
}
PICTURE_DOMAINS = [name for name, entry in DOMAINS.items() if entry.reads_pictures]
