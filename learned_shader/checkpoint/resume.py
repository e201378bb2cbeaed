"""`resume.npz`: what a run needs, beyond its published weights, to go on exactly."""

from __future__ import annotations

import io
import json
import math
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any, TypeVar

import numpy as np

from ..base import checks
from ..base.arrays import Floats
from ..base.errors import ArgumentError, LearnedShaderError
from .checkpoint import Checkpoint
from .directory import RESUME, SavedFiles
from .model import Model
from .snapshot import Bucket, Progress, Snapshot

VERSION = 3  # 1 had no bases, and 2 no sums
Options = TypeVar("Options")
_TENSORS = ("weights", "first_moment", "second_moment", "average")


def resume_file(
    options: Mapping[str, Any], snapshot: Snapshot, checkpoint: Checkpoint[Model]
) -> bytes:
    header = {
        "version": VERSION,
        "sha256": checkpoint.sha256,
        "options": options,
        "progress": asdict(snapshot.progress),
        "buckets": [[bucket.index, bucket.cursor] for bucket in snapshot.replay_pool],
    }
    header |= {"regions": snapshot.regions} if snapshot.regions else {}
    arrays: dict[str, Any] = {name: getattr(snapshot, name) for name in _TENSORS}
    arrays["bases"] = snapshot.bases
    arrays |= {} if snapshot.sums is None else {"sums": snapshot.sums}
    arrays |= {f"bucket_{bucket.index}": bucket.records for bucket in snapshot.replay_pool}
    file = io.BytesIO()
    np.savez(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
    return file.getvalue()


def read_state(
    files: SavedFiles,
    checkpoint: Checkpoint[Model],
    pool: tuple[int, int, int],
    plain_bases: Floats,
    read_options: Callable[[dict[str, Any]], Options],
) -> tuple[Options, Snapshot]:
    """`pool` is the shape of a full replay pool: its buckets, their samples, and the fields."""
    directory, path, model = files.directory, files.directory / RESUME, checkpoint.model
    numbers = (len(_TENSORS) + 1) * model.size + math.prod(pool)
    most_bytes = 2**20 + 4 * numbers
    data = files.get(RESUME)
    if data is None:
        raise LearnedShaderError(
            f"{directory} has no {RESUME}, so it can be drawn but its training cannot be resumed."
        )
    try:
        if sum(item.file_size for item in zipfile.ZipFile(io.BytesIO(data)).filelist) > most_bytes:
            raise ValueError("it unpacks to more than any run's state")
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes())
            if header["version"] > VERSION:
                raise LearnedShaderError(f"{path} is from a newer version. Upgrade learned-shader.")
            if header["sha256"] != checkpoint.sha256:
                raise LearnedShaderError(f"{path} belongs to other weights than those beside it.")
            saved = read_options(dict(header["options"]))
            return saved, _snapshot(header, arrays, model, pool, plain_bases)
    except _DAMAGE as error:
        raise LearnedShaderError(
            f"{path} is truncated or damaged ({error}). The weights can still be drawn."
        ) from None


_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    MemoryError,
    OSError,
    OverflowError,
    RuntimeError,
    TypeError,
    ValueError,
)


def _snapshot(
    header: dict[str, Any], arrays: Any, model: Model, pool: tuple[int, int, int], bases: Floats
) -> Snapshot:
    most, size, fields = pool

    def array(name: str, *shape: int, dtype: type = np.float32) -> Any:
        values = arrays[name]
        if values.dtype != dtype or values.shape != shape or not np.isfinite(values).all():
            raise ArgumentError(f"{name} has the wrong type, shape or values")
        return values

    buckets = []
    for index, cursor in dict(header["buckets"]).items():
        count = checks.integer("A bucket's size", len(arrays[f"bucket_{index}"]), 1, size)
        buckets.append(
            Bucket(
                checks.integer("A bucket's index", index, 0, most - 1),
                checks.integer("A bucket's cursor", cursor, 0, size - 1),
                np.ascontiguousarray(array(f"bucket_{index}", count, fields)),
            )
        )
    saved = header["progress"]
    width, height = (checks.integer("size", side, 1, checks.MAX_PIXELS) for side in saved["size"])
    progress = Progress(
        steps=checks.integer("steps", saved["steps"], 1, 2**32 - 1),
        loss=checks.number("loss", saved["loss"]),
        size=(width, height),
        saw_valid_sample=checks.flag("saw_valid_sample", saved["saw_valid_sample"]),
        steering=checks.pair("steering", saved.get("steering", Progress.steering)),
    )
    tensors = {name: array(name, model.size) for name in _TENSORS}
    if header["version"] > 1:
        bases = array("bases", *bases.shape)
    regions = tuple(
        tuple(checks.number("A region's centre", t) for t in centre)
        for centre in header.get("regions", ())
    )
    if len(regions) > most or set(map(len, regions)) - {len(model.signature.call_axes)}:
        raise ArgumentError("its regions are not those of this model")
    if "sums" in arrays:
        tensors["sums"] = array("sums", model.size - model.network_size, dtype=np.int32)
    return Snapshot(progress, replay_pool=tuple(buckets), bases=bases, regions=regions, **tensors)
