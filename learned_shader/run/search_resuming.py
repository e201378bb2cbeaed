"""What may change when a search for a model is resumed."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..base.console import note
from ..core.checkpoint import Checkpoint
from ..core.directory import SavedFiles
from ..core.kinds import Kind
from ..core.optimizer import Snapshot
from ..core.options import checked
from ..core.resume import read_resume
from ..core.run_options import RunOptions
from ..core.task import Task
from .resuming import resumed

# They say which trials are wanted, and change the score of none.
_STEERING = ("quality", "max_kib", "max_cost")
# A new value is for the model that was saved.
_ENDING = ("steps", "learning_rate")


def stopped_search(
    kind: Kind, task: Task, files: SavedFiles, saved: Checkpoint[Any]
) -> tuple[Task, RunOptions, Snapshot] | None:
    """A task that will make the search again, and the saved run. None if it is not to go on."""
    options, snapshot = read_resume(files, saved)
    if not options.search:
        return None
    given, first = task.request.given, checked(options.search.given, kind.name)
    new = {name: value for name, value in given.items() if value != first.get(name)}
    if any(name in new for name in _ENDING):
        note("That ends the search. Going on with the model that it saved.")
        return None
    # The rules for any resumed run refuse another source, and flags that contradict it.
    others = {name: value for name, value in new.items() if name not in _STEERING}
    resumed(task.asked_with(others), files, saved)
    steering = {name: value for name, value in new.items() if name in _STEERING}
    note("Going on with the search.")
    request = replace(task.request, given={**given, **first, **steering}, saved=None)
    return kind.task(request), options, snapshot
