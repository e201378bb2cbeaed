"""Writing files so that a failure leaves what was there before."""

from __future__ import annotations

import hashlib
import os
import secrets
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import ArgumentError, LearnedShaderError

PathLike = str | os.PathLike[str]

LOCK = ".learned-shader.lock"
LOCK_SECONDS = 60.0  # that a writer waits for another
_RETRY_SECONDS = (0.01, 0.05, 0.25, 1.0)


def as_path(name: str, value: object) -> Path:
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(text, str) or not text or "\0" in text:
        raise ArgumentError(f"{name} must be a path, not {value!r}.")
    return Path(text)


@contextmanager
def explained(action: str, kind: type[LearnedShaderError] = LearnedShaderError) -> Iterator[None]:
    """Turns the system's refusal into "Cannot ACTION: reason"."""
    try:
        yield
    except OSError as error:
        raise kind(f"Cannot {action}: {error.strerror or error}.") from error


@contextmanager
def locked(directory: Path) -> Iterator[None]:
    """Makes the directory, and keeps other writers out of it. The system frees a killed one's lock.

    The lock's file exists only while it is held, or after a kill. Directories that were made for
    nothing are removed again.
    """
    missing = [path for path in (directory, *directory.parents) if not path.exists()]
    try:
        with _lock_in(directory):
            yield
    finally:
        for path in missing:
            with suppress(OSError):
                path.rmdir()  # succeeds only where nothing was written


@contextmanager
def _lock_in(directory: Path) -> Iterator[None]:
    import portalocker  # late, so that only writers wait for it

    lock = portalocker.TemporaryFileLock(
        directory / LOCK, LOCK_SECONDS, check_interval=0.01, fail_when_locked=False
    )
    for left in reversed(range(100)):
        try:
            directory.mkdir(parents=True, exist_ok=True)
            lock.acquire()
            break
        except (FileNotFoundError, FileExistsError):
            # A writer that made the directory, and then saved nothing, has just removed it.
            if not left:
                raise
        except portalocker.AlreadyLocked:
            raise OSError(
                f"another program has been writing there for {LOCK_SECONDS:g} s"
            ) from None
        except portalocker.LockException:
            # Some network file systems have no locks. One writer at a time is still safe there.
            (directory / LOCK).unlink(missing_ok=True)
            break
    try:
        yield
    finally:
        lock.release()


def write_durably(path: Path, data: bytes) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def copy_permissions(old: Path, new: Path) -> None:
    """From a file that is about to be replaced, if there is one."""
    with suppress(FileNotFoundError):
        status = old.stat()
        # Only root may give a file away, and some file systems have no owners or modes at all.
        for owner in ((-1, status.st_gid), (status.st_uid, -1)) if hasattr(os, "chown") else ():
            with suppress(OSError):
                os.chown(new, *owner)
        with suppress(OSError):
            new.chmod(stat.S_IMODE(status.st_mode))


def move(source: Path, target: Path) -> None:
    """Waits a little, because Windows cannot rename a file while any program is reading it."""
    for seconds in _RETRY_SECONDS:
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(seconds)
    return os.replace(source, target)


def check_writable(path: Path) -> None:
    """Leaves no trace, so it can come before the long work whose result the file will hold."""
    with explained(f"write {path}"):
        target = real_path(path)
        if target.exists() and not target.is_file():
            kind = "a directory" if target.is_dir() else "not an ordinary file"
            raise LearnedShaderError(f"Cannot write {path}: it is {kind}.")
        nearest = next(parent for parent in target.parents if parent.exists())
        # Not `tempfile`, which on Windows answers a refusal by trying billions of other names.
        trial = nearest / _draft_name()
        trial.touch(exist_ok=False)
        trial.unlink()


def _draft_name(suffix: str = "") -> str:
    return f".draft-{secrets.token_hex(8)}{suffix}"


def real_path(path: Path) -> Path:
    """Where writing to `path` would write. The system itself finds nothing at `none/../a`."""
    return Path(os.path.realpath(path))


def file_identity(path: Path) -> tuple[int, int] | None:
    """The same for all the names of one file, and None where there is no file."""
    with suppress(OSError, ValueError):
        status = real_path(path).stat()
        return status.st_dev, status.st_ino
    return None


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_not_read(outputs: Path | Iterable[Path], inputs: Iterable[Path]) -> None:
    read = set(map(file_identity, inputs)) - {None}
    for output in [outputs] if isinstance(outputs, Path) else outputs:
        if file_identity(output) in read:
            raise ArgumentError(f"{output} is being read. Write to another file.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write, which takes the place of `path` if the block succeeds."""
    check_writable(path)
    with explained(f"write {path}"):
        target = real_path(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(_draft_name(path.suffix))
        try:
            draft.touch(0o600 if target.exists() else 0o666)
            yield draft
            copy_permissions(target, draft)
            move(draft, target)
        finally:
            with suppress(OSError):
                draft.unlink()
