"""Looks at the product from outside, as a program written against a release would.

`surface.json` holds what these functions found in that release, and `checkpoints/` what it wrote.
Nothing here may import a submodule, and none of those files is ever regenerated.
"""

import contextlib
import inspect
import io
import json
import re
from importlib.metadata import entry_points
from pathlib import Path

import numpy as np

import learned_shader

HERE = Path(__file__).parent
CHECKPOINTS = HERE / "checkpoints"
SIZE = (32, 18)
# The checkpoints that a command wrote, each with the start of that command.
RUNS = {
    "tiny": ("train", "silk"),
    "still": ("train", HERE / "still.png"),
    "sky": ("train", "sunset"),
    "upscaler": ("filter", "train", "sculpture"),
}
FILTERS = ("upscaler", "blur")
NAMES = (*RUNS, "material", "blur")


def program():
    return entry_points(group="console_scripts")["learned-shader"].load()


def command(*words):
    """What it prints as its result, or None if it refuses."""
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(io.StringIO()):
        try:
            program()(list(map(str, words)))
        except SystemExit as exit:
            return None if exit.code else printed.getvalue()


def flags(group=None, prefix=""):
    """For each command, one line for each flag, spelling and choice, and for each argument."""
    found = {}
    for name, each in (group or program()).commands.items():
        if hasattr(each, "commands"):
            found |= flags(each, f"{name} ")
            continue
        arguments = [one for one in each.params if one.param_type_name == "argument"]
        lines = [f"argument {at}" for at in range(len(arguments))]
        for option in (one for one in each.params if one not in arguments):
            for spelling in option.opts + option.secondary_opts:
                lines.append(f"{spelling} takes {0 if option.is_flag else option.nargs}")
                lines += [f"{spelling} repeats"] * option.multiple
                lines += [f"{spelling} {choice}" for choice in getattr(option.type, "choices", ())]
        found[prefix + name] = {
            "offers": sorted(lines),
            "requires": sum(one.required for one in each.params),
        }
    return found


def members(owner):
    """Each public member, with a line for each parameter if it is a method."""
    found = {}
    for name in ("__init__", "__enter__", *(name for name in dir(owner) if name[0] != "_")):
        member = getattr(owner, name, None)
        if inspect.isfunction(member) or inspect.ismethod(member):
            found[name] = [
                " ".join(
                    [
                        "keyword" if each.kind == each.KEYWORD_ONLY else f"{each.kind.name} {at}",
                        each.name,
                        "required" if each.default is each.empty else repr(each.default),
                    ]
                )
                for at, each in enumerate(inspect.signature(member).parameters.values())
            ]
        elif isinstance(member, property):
            found[name] = ["settable"] * bool(member.fset)
    return found


def keys(value, path=""):
    """Every path through a JSON value, with the type that is there."""
    if isinstance(value, dict):
        return {found for key, item in value.items() for found in keys(item, f"{path}.{key}")}
    if isinstance(value, list):
        return {found for item in value for found in keys(item, f"{path}[]")}
    kind = "number" if type(value) in (int, float) else type(value).__name__
    return {f"{path}: {kind}"}


def reports(name, folder):
    """Resumes a run into `folder`, and gives the keys that each command prints for it."""
    start, saved = RUNS[name], CHECKPOINTS / name
    printed = {
        "train": command(*start, "-o", folder, "--resume", saved, "--steps", 24, "--json"),
        "eval": command("eval", saved, start[-1], "--json"),
        "info": command("info", saved, "--json"),
        "weights.json": (folder / "weights.json").read_text(),
    }
    found = {source: sorted(keys(json.loads(text))) for source, text in printed.items()}
    return found | {"files": sorted(path.name for path in folder.iterdir())}


def export(name, format, folder):
    """The lines that a host's code depends on, and the side files. None if it is refused."""
    folder.mkdir()
    path = folder / f"a.{format}"
    if command("export", CHECKPOINTS / name, "-o", path, "--name", "learned_shader") is None:
        return None
    if format == "safetensors":
        data = path.read_bytes()
        header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
        described = json.loads(header.pop("__metadata__")["learned_shader"])
        lines = [f"{key} {each['dtype']} {each['shape']}" for key, each in header.items()]
        lines += [f"{key} {json.dumps(value)}" for key, value in described.items()]
    elif format == "html":
        lines = re.findall(r"<(?:canvas|input)\b", path.read_text("utf-8"))
    else:
        # Declarations start their line. The comment says how to bind each grid.
        declared = r"^(?:[\w@#].*?|  @location.*?)(?= \{$|$)|\w+_grid\d: .*"
        lines = re.findall(declared, path.read_text("utf-8"), re.MULTILINE)
    beside = sorted(each for each in folder.iterdir() if each != path)
    return {"lines": sorted(set(lines)), "beside": {p.name: p.read_bytes().hex() for p in beside}}


def texture(device, size, seed=None):
    usage = "TEXTURE_BINDING|RENDER_ATTACHMENT|COPY_DST|COPY_SRC"
    made = device.create_texture(size=(*size, 1), format="rgba16float", usage=usage)
    if seed is not None:
        pixels = np.random.RandomState(seed).rand(size[1], size[0], 4).astype(np.float16)
        pixels[..., 3] = 1
        layout = {"bytes_per_row": 8 * size[0]}
        device.queue.write_texture({"texture": made}, pixels, layout, made.size)
    return made


def submit(device, record, *arguments, **keywords):
    encoder = device.create_command_encoder()
    record(encoder, *arguments, **keywords)
    device.queue.submit([encoder.finish()])


def g_buffer(device):
    return {"uv": texture(device, SIZE, 1), "normal": texture(device, SIZE, 2)}


def train(device, name, trainer):
    """Eight steps of a model that only Python can train."""
    if name == "blur":
        submit(device, trainer.train, texture(device, SIZE, 1), texture(device, SIZE, 2), 8)
    else:
        targets = [texture(device, SIZE, seed) for seed in (3, 4)]
        submit(device, trainer.train, targets, (0.5, 3.0), 8, inputs=g_buffer(device))


def resume(device, name, folder):
    kind = learned_shader.FilterTrainer if name in FILTERS else learned_shader.Trainer
    with kind.resume(device, CHECKPOINTS / name) as trainer:
        train(device, name, trainer)
        trainer.save(folder)


def picture(device, name, folder):
    outputs = [texture(device, SIZE) for _ in range(1 + (name == "material"))]
    if name in FILTERS:
        model = learned_shader.LearnedFilter.load(device, folder)
        given = texture(device, (SIZE[0] // model.scale, SIZE[1] // model.scale), 5)
        submit(device, model.evaluate, given, *outputs)
    elif name == "material":
        model = learned_shader.LearnedShader.load(device, folder)
        submit(device, model.evaluate, outputs, (0.25, 2.5), inputs=g_buffer(device))
    else:
        submit(device, learned_shader.LearnedShader.load(device, folder).evaluate, *outputs, 0.5)
    layout = {"bytes_per_row": 8 * SIZE[0]}
    data = [device.queue.read_texture({"texture": each}, layout, each.size) for each in outputs]
    return np.frombuffer(b"".join(data), np.float16)
