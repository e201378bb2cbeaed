"""How many of some projects' Godot shaders draw, and how many of those match Godot 4's own picture.

    python benchmarks/godot.py FOLDER... [--pictures DIR]

It takes each .gdshader, and each .tres that is a ShaderMaterial, with no flags. Two pictures match
if 99% of their pixels are within 3/255. It needs the Godot that `make test-all` unpacks.
"""

import argparse
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

from learned_shader.base.errors import LearnedShaderError
from learned_shader.gpu.adapters import open_device
from learned_shader.gpu.offscreen import render_pixels
from learned_shader.sampling.source import Settings
from learned_shader.sources import open_source

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from godot4 import drawn_by_godot, looked_at, over_background

SIZE = (128, 72)
# The refusals of shaders that are no function of place, time, uniforms and textures.
OTHER_KINDS = {
    "reads the screen or its depth": "behind the shader|is the scene's depth",
    "is lit": "scene's light",
    "reads the camera, the mesh or an instance": "which a learned shader cannot read",
    "draws no picture": "draws no picture|no `shader_type`|with no shader",
}


def shaders_in(folder):
    materials = (p for p in folder.rglob("*.tres") if b"ShaderMaterial" in p.read_bytes()[:40])
    return sorted([*folder.rglob("*.gdshader"), *materials])


def project_of(path):
    return next((each for each in path.parents if (each / "project.godot").exists()), path.parent)


def compare(device, project, sources, pictures):
    """Yields what became of each."""
    with tempfile.TemporaryDirectory() as temporary:
        copy = Path(temporary)
        for file in {file.resolve() for source in sources.values() for file in source.files}:
            (copy / file.relative_to(project)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy / file.relative_to(project))
        settings = "".join(each.read_text() for each in project.glob("project.godot"))
        own = re.search(r"(?ms)^\[shader_globals\].*?(?=^\[|\Z)", settings)
        (copy / "project.godot").write_text("config_version=5\n" + (own[0] if own else ""))
        named = re.search(r'(?m)^renderer/rendering_method\s*=\s*"(\w+)"', settings)
        renderer = named[1] if named else "forward_plus"
        jobs = [{"file": str(path.relative_to(project)), "size": SIZE} for path in sources]
        wanted, time, _ = drawn_by_godot(copy, jobs, renderer, is_strict=False)
    for (path, source), theirs in zip(sources.items(), wanted, strict=True):
        if source.original["version"] == 3:
            yield "draws, and is for Godot 3"
            continue
        is_sky = source.original["kind"] == "sky"
        ours = render_pixels(device, source.render, (2048, 1024) if is_sky else SIZE, time)
        ours = looked_at(ours, SIZE) if is_sky else ours
        ours = over_background(ours, source.color_space, source.original["modes"])
        share = (np.abs(ours - theirs).max(-1) < 3.5 / 255).mean()
        if share < 0.99:
            print(f"{path}: {share:.0%} of its pixels match", flush=True)
        if pictures:
            both = np.uint8(255 * np.hstack([ours, theirs]) + 0.5)
            Image.fromarray(both).save(pictures / f"{100 * share:03.0f} {path.name}.png")
        yield "matches" if share >= 0.99 else "differs"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--pictures", type=Path, help="a folder to save ours beside Godot's in")
    arguments, device, counts = parser.parse_args(), open_device(), Counter()
    for folder in arguments.folders:
        projects = {}
        for path in shaders_in(folder.resolve()):
            try:
                source = open_source(device, str(path), Settings(size=SIZE))
                projects.setdefault(project_of(path), {})[path] = source
            except LearnedShaderError as error:
                kinds = (kind for kind, said in OTHER_KINDS.items() if re.search(said, str(error)))
                counts[kind := next(kinds, "is refused")] += 1
                if kind == "is refused":
                    print(error, flush=True)
        for project, sources in projects.items():
            counts.update(compare(device, project, sources, arguments.pictures))
    for kind, count in counts.most_common():
        print(f"{count:4} {kind}")


if __name__ == "__main__":
    main()
