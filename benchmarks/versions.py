"""This checkout's speed over that of another commit, such as a release.

    python benchmarks/versions.py COMMIT

Each version runs in a process of its own, through the public API, and they take turns.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from learned_shader.gpu.tuning import helpful_features

from harness import announced_device, ratio, report, take_turns

ROOT = Path(__file__).parent.parent
ROUNDS = 21


def unpack(commit, folder):
    archive = subprocess.check_output(["git", "archive", "--", commit], cwd=ROOT)
    subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)


def do(worker, job):
    print(job, file=worker.stdin, flush=True)
    if not worker.stdout.readline():
        sys.exit(f"A version failed at: {job}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("commit")
    parser.add_argument("--adapter", help="as for learned-shader")
    arguments = parser.parse_args()
    adapter = announced_device(arguments.adapter).adapter
    command = [sys.executable, Path(__file__).with_name("versions_worker.py")]
    command += [adapter.summary, *helpful_features(adapter)]
    with ExitStack() as stack:
        other = stack.enter_context(tempfile.TemporaryDirectory())
        unpack(arguments.commit, other)
        workers = {}
        for name, root in {"theirs": other, "ours": ROOT}.items():
            worker = subprocess.Popen(
                command,
                env=os.environ | {"PYTHONPATH": str(root)},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
            workers[name] = stack.enter_context(worker)
            jobs = worker.stdout.readline().strip().split(";")
        for job in jobs:
            seconds = take_turns({name: partial(do, w, job) for name, w in workers.items()}, ROUNDS)
            report(job, ratio(seconds["theirs"], seconds["ours"])[1])


if __name__ == "__main__":
    main()
