"""What a budget leaves for an encoding."""

from __future__ import annotations

from typing import NamedTuple


class Room(NamedTuple):
    file: float  # bytes in the weights file
    gpu: float  # bytes of textures

    def share(self, share: float) -> Room:
        return Room(self.file * share, self.gpu * share)

    def less(self, taken: Room) -> Room:
        return Room(self.file - taken.file, self.gpu - taken.gpu)

    def holds(self, taken: Room) -> bool:
        return taken.file <= self.file and taken.gpu <= self.gpu
