import os
import subprocess
import sys
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement

from support import COMMAND, ROOT


@pytest.mark.slow
def test_the_wheel_trains_from_any_directory(tmp_path):
    # By way of the source archive, so that a file missing from either is noticed.
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    zipfile.ZipFile(wheel).extractall(site)

    def run(*command):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, check=True, capture_output=True, text=True
        ).stdout

    where = (
        "from learned_shader.base.resources import *; print(KERNELS.parent); print(SCENES.parent)"
    )
    assert run(sys.executable, "-c", where).splitlines() == [str(site / "learned_shader")] * 2
    run(*COMMAND, "train", "silk", "-o", "run", "--size", "16x9", "--steps", "8")
    assert (tmp_path / "run" / "weights.f16").stat().st_size == 3456


def needs(**machine):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = map(Requirement, project["dependencies"] + project["optional-dependencies"]["viewer"])
    chosen = {}
    for each in listed:
        if each.marker is None or each.marker.evaluate({"python_version": "3.13"} | machine):
            chosen[each.name] = chosen.get(each.name, each.specifier) & each.specifier
    return chosen


@pytest.mark.parametrize(
    ("machine", "newest"),
    [
        ("linux x86_64 6.20.1-generic", {}),
        ("win32 AMD64 11", {}),
        ("win32 ARM64 11", {"openimageio": None, "glfw": "2.11.0"}),
        ("darwin arm64 25.1.0", {}),
        ("darwin arm64 22.6.0", {"av": "15.1.0", "imgui-bundle": None}),
        ("darwin arm64 20.6.0", {"av": "14.1.0", "imgui-bundle": None}),
        ("darwin x86_64 24.6.0", {"imgui-bundle": "1.92.5"}),
        ("darwin x86_64 21.6.0", {"imgui-bundle": None}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_machine_is_asked_only_for_versions_that_have_a_wheel_for_it(machine, newest):
    keys = ("sys_platform", "platform_machine", "platform_release")
    chosen = needs(**dict(zip(keys, machine.split(), strict=True)))
    releases = {
        "av": ["14.1.0", "14.4.0", "15.1.0", "16.0.0", "19.1.0"],
        "openimageio": ["3.2.3.0"],
        "imgui-bundle": ["1.92.5", "1.92.600", "1.93.0"],
        "glfw": ["2.11.0", "2.11.1"],
    }
    for name, versions in releases.items():
        picked = list(chosen[name].filter(versions))[-1] if name in chosen else None
        assert picked == newest.get(name, versions[-1]), name


@pytest.mark.slow
def test_the_main_job_needs_neither_optional_decoder(tmp_path):
    hidden = "import sys; sys.modules['av'] = sys.modules['OpenImageIO'] = None"
    program = [sys.executable, "-c", f"{hidden}; from learned_shader.cli.main import main; main()"]

    def run(*arguments):
        return subprocess.run([*program, *arguments], cwd=tmp_path, capture_output=True, text=True)

    assert run("render", "silk", "-o", "a.png", "--size", "16x9").returncode == 0
    assert run("train", "a.png", "-o", "run", "--steps", "8").returncode == 0
    images = ROOT / "tests" / "data" / "images"
    for source, output, package in (
        (images / "rotated.mp4", "b.png", "PyAV"),
        (images / "rgb16.png", "b.png", "PyAV"),
        (images / "hdr_float.exr", "b.png", "OpenImageIO"),
        ("run", "b.mp4", "PyAV"),
        ("run", "b.exr", "OpenImageIO"),
    ):
        message = run("render", source, "-o", output).stderr
        assert f"needs {package}, which cannot be loaded" in message
        assert "damaged" not in message
