#!/bin/sh
# Installs the built wheel as a new user would get it: outside the checkout, on the newest Python,
# with the newest version of every dependency. Then runs tools/first_use.py with it.
set -eu

command -v micromamba >/dev/null || {
    echo "micromamba is needed to fetch the newest Python. Install it, and try again." >&2
    exit 1
}
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

micromamba create --quiet --yes --prefix "$work/python" --channel conda-forge python pip
cd "$work"
python/bin/python -m pip wheel --quiet --no-deps "$root"
python/bin/python -m pip install --quiet --root-user-action ignore "$(echo ./*.whl)[all]"
python/bin/python -m pip list 2>/dev/null | grep -iE '^(av|numpy|openimageio|pillow|wgpu) '
python/bin/python --version
xvfb-run -a python/bin/python "$root/tools/first_use.py"
