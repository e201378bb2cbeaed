import os
import subprocess
import sys
import zipfile

from support import COMMAND, ROOT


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
        "from learned_shader.resources import *; print(KERNELS.parent, SCENES.parent, sep='\\n')"
    )
    assert run(sys.executable, "-c", where).splitlines() == [str(site / "learned_shader")] * 2
    run(*COMMAND, "train", "silk", "-o", "run", "--size", "16x9", "--steps", "8")
    assert (tmp_path / "run" / "weights.f16").stat().st_size == 3456
