"""What may change when a search for a model is resumed."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base.console import note
from ..checkpoint.checkpoint import Checkpoint
from ..checkpoint.snapshot import Snapshot
from ..kinds.kind import kind_of
from ..kinds.run_options import RunOptions
from ..kinds.task import Task
from ..options.table import checked
from .crediting import chosen_credit
from .resuming import resumed

# They say which trials are wanted, and change the score of none.
_STEERING = ("quality", "max_kib", "max_gpu_kib", "max_cost")
# A new value is for the model that was saved.
_ENDING = ("steps", "learning_rate")


def stopped_search(
    task: Task, directory: Path, saved: Checkpoint[Any], options: RunOptions, snapshot: Snapshot
) -> Task | None:
    """A task that will make the saved run's search again. None if there is none to go on with."""
    if not options.search:
        return None
    given, first = task.request.given, checked(options.search.given, saved.model.kind)
    new = {name: value for name, value in given.items() if value != first.get(name)}
    if any(name in new for name in _ENDING):
        note("That ends the search. Going on with the model that it saved.")
        return None
    # The rules for any resumed run refuse another source, and flags that contradict it.
    others = {name: value for name, value in new.items() if name not in _STEERING}
    resumed(task.asked_with(others), directory, saved, options, snapshot)
    steering = {name: value for name, value in new.items() if name in _STEERING}
    note("Going on with the search.")
    again = {**given, **first, **steering, **chosen_credit(task)}
    return kind_of(saved).task(replace(task.request, given=again, saved=None))
