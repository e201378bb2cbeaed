import errno
import itertools
import os
import subprocess
import sys

import pytest

from learned_shader import LearnedShaderError
from learned_shader.checkpoint.directory import (
    check_destination,
    holds_checkpoint,
    read_file,
    write_files,
)

from support import contents

NAMES = ("weights.f16", "weights.json", "resume.npz")
OLD, NEW = (dict.fromkeys(NAMES, data) for data in (b"old", b"new"))

# Dies without any clean-up just before its Nth operation on a file.
KILLED_SAVE = f"""
import itertools, os, pathlib, sys
from learned_shader.checkpoint.directory import write_files
operations = itertools.count()
def die(event, arguments):
    if event == "open" or event.startswith("os."):
        if next(operations) == int(sys.argv[2]):
            os._exit(9)
sys.addaudithook(die)
write_files(pathlib.Path(sys.argv[1]), {NEW!r}, True)
os._exit(0)
"""


def as_read(directory):
    if not holds_checkpoint(directory):
        return None
    return {name: read_file(directory, name, 100) for name in NAMES}


@pytest.mark.parametrize("before", [None, OLD], ids=["first save", "overwrite"])
def test_a_kill_at_any_point_leaves_the_old_or_the_new_and_the_next_save_works(tmp_path, before):
    found = []
    for point in itertools.count():
        directory = tmp_path / str(point)
        if before:
            write_files(directory, before, False)
        status = subprocess.call([sys.executable, "-c", KILLED_SAVE, directory, str(point)])
        found.append(as_read(directory))
        write_files(directory, OLD, overwrite=found[-1] is not None)
        assert contents(directory) == OLD
        if status != 9:
            break
    commit = found.index(NEW)
    assert found == [before] * commit + [NEW] * (len(found) - commit)
    assert commit > 3


@pytest.mark.parametrize("failing_file", range(3))
def test_a_full_disk_changes_nothing(tmp_path, monkeypatch, failing_file):
    write_files(tmp_path / "old", OLD | {"loss.png": b"plot"}, False)
    before = contents(tmp_path)
    for directory in (tmp_path / "old", tmp_path / "new" / "deeper"):
        calls = itertools.count()

        def fsync(descriptor, calls=calls):
            if next(calls) == failing_file:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        monkeypatch.setattr(os, "fsync", fsync)
        with pytest.raises(LearnedShaderError, match="No space left"):
            write_files(directory, NEW, True)
    assert contents(tmp_path) == before


def test_overwriting_keeps_the_users_files_and_drops_only_what_it_is_told_to(tmp_path):
    write_files(tmp_path, OLD | {"comparison.png": b"old"}, False)
    (tmp_path / "notes.txt").write_bytes(b"mine")
    with pytest.raises(LearnedShaderError, match="already holds a checkpoint"):
        write_files(tmp_path, NEW, False)
    write_files(tmp_path, NEW, True)
    assert contents(tmp_path) == NEW | {"notes.txt": b"mine", "comparison.png": b"old"}
    write_files(tmp_path, NEW, True, outdated=["comparison.png"])
    assert contents(tmp_path) == NEW | {"notes.txt": b"mine"}


def test_what_counts_as_empty_and_as_a_checkpoint(tmp_path):
    (tmp_path / ".DS_Store").touch()
    check_destination(tmp_path, False)
    (tmp_path / "weights.json").write_text('{"my": "data"}')
    with pytest.raises(LearnedShaderError, match="holds no checkpoint"):
        check_destination(tmp_path, True)


@pytest.mark.parametrize(
    ("target", "message"),
    [(".", "not empty"), ("notes.txt", "is a file"), ("notes.txt/below", "Cannot write")],
)
def test_bad_destinations_are_refused_even_with_overwrite(tmp_path, target, message):
    (tmp_path / "notes.txt").write_bytes(b"mine")
    with pytest.raises(LearnedShaderError, match=message):
        check_destination(tmp_path / target, True)
    with pytest.raises(LearnedShaderError, match=message):
        write_files(tmp_path / target, NEW, True)
    assert contents(tmp_path) == {"notes.txt": b"mine"}


def test_checking_a_destination_leaves_no_trace(tmp_path):
    check_destination(tmp_path / "a" / "b", False)
    check_destination(tmp_path, False)
    assert contents(tmp_path) == {}
