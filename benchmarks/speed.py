"""Our speed beside PyTorch's and JAX's, and beside the sources'."""

import argparse
import importlib
import os

from harness import announced_device

PARTS = ("training", "race", "drawing", "overheads", "preparing", "filter_speed")


def main():
    # Compile times are part of what is measured.
    os.environ["MESA_SHADER_CACHE_DISABLE"] = "true"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="repeatable")
    parser.add_argument("--adapter", help="as for learned-shader")
    arguments = parser.parse_args()
    # Only some need the peers, and those must be loaded before any driver is.
    parts = [importlib.import_module(name) for name in arguments.only or PARTS]
    device = announced_device(arguments.adapter, ["timestamp-query"])
    for part in parts:
        print()
        part.run(device, arguments.adapter)


if __name__ == "__main__":
    main()
