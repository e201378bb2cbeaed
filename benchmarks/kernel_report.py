"""What the compilers of real GPUs make of every training and drawing kernel. It needs no card.

    python benchmarks/kernel_report.py FOLDER

FOLDER is where `make kernel-report` has put Mesa. These are counts, not times. After the table
it names each kernel that spills, and each gradient kernel that has too many registers.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
MOST_GRADIENT_REGISTERS = 128


class Card(NamedTuple):
    name: str
    driver: str
    shim: str
    environment: dict[str, str]
    # Each finds a number in what the compiler prints of one shader.
    registers: str
    spills: str
    instructions: str
    registers_per_word: int = 1  # of 32 bits


CARDS = {
    "amd": Card(
        "Radeon RX 6800",
        "radeon",
        "amdgpu",
        {"AMDGPU_GPU_ID": "navi21", "RADV_DEBUG": "shaders,shaderstats,nocache"},
        r"^VGPRs: (\d+)",
        r"^Spilled VGPRs: (\d+)",
        r"^Instructions: (\d+)",
    ),
    "nvidia": Card(
        "NVIDIA Ada",
        "nouveau",
        "nouveau",
        {"NOUVEAU_CHIPSET": "192", "NAK_DEBUG": "print"},
        r"^Num GPRs: (\d+)",
        r"^Spills to mem: (\d+)",
        r"^Instruction count: (\d+)",
    ),
    "apple": Card(
        "Apple M1",
        "asahi",
        "asahi",
        {"AGX_MESA_DEBUG": "shaderdb"},
        r" (\d+) gprs",
        r" (\d+):\d+ spills",
        r" (\d+) instrs",
        registers_per_word=2,
    ),
}


class Counts(NamedTuple):
    registers: int
    spills: int
    instructions: int


def counts_in(printed: str, card: Card) -> Iterator[tuple[str, Counts]]:
    """Of each pipeline's longest shader. The others are its vertex shader, or the driver's own."""
    for name, text in re.findall(r"^<<< ([^\n]+)\n(.*?)^>>>$", printed, re.MULTILINE | re.DOTALL):
        patterns = (card.registers, card.spills, card.instructions)
        columns = [map(int, re.findall(each, text, re.MULTILINE)) for each in patterns]
        shaders = list(map(Counts, *columns))
        if not shaders:
            sys.exit(f"The compiler for the {card.name} printed no figures for {name}.")
        longest = max(shaders, key=lambda each: each.instructions)
        yield name, longest._replace(registers=-(-longest.registers // card.registers_per_word))


def compiled(mesa: Path, card: Card, models: list[str]) -> dict[str, Counts]:
    """Where several kernels have one name, as a filter's layers do, the most of each figure."""
    loader = next(mesa.glob("usr/lib/*/ld-linux*.so.*"))
    command = [loader, "--library-path", loader.parent]
    command += ["--preload", loader.with_name(f"lib{card.shim}_noop_drm_shim.so")]
    command += [sys.executable, HERE / "kernel_report_worker.py", *models]
    driver = mesa / f"usr/share/vulkan/icd.d/{card.driver}_icd.json"
    environment = os.environ | card.environment | {"VK_DRIVER_FILES": str(driver)}
    environment |= {"MESA_SHADER_CACHE_DISABLE": "true", "VK_ENABLE_PIPELINE_CACHE": "false"}
    # NVIDIA's compiler prints a few bytes at a time, which is slow through a pipe.
    with tempfile.TemporaryFile("w+") as log:
        child = subprocess.run(command, env=environment, stdout=log, stderr=log)
        log.seek(0)
        printed = log.read()
    if child.returncode:
        sys.exit(f"Compiling for the {card.name} failed:\n{printed[-2000:]}")
    found: dict[str, Counts] = {}
    for name, counts in counts_in(printed, card):
        found[name] = Counts(*map(max, counts, found.get(name, counts)))
    return found


def misses(card: Card, found: dict[str, Counts]) -> Iterator[str]:
    for name, counts in found.items():
        if counts.spills:
            yield f"{name} spills on the {card.name}."
        is_limited = card is CARDS["amd"] and name.endswith(" gradient")
        if is_limited and counts.registers > MOST_GRADIENT_REGISTERS:
            yield f"{name} has over {MOST_GRADIENT_REGISTERS} registers on the {card.name}."


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("mesa", type=Path, metavar="FOLDER")
    parser.add_argument("--card", choices=CARDS, action="append", help="repeatable")
    parser.add_argument("--model", action="append", default=[], help="repeatable")
    arguments = parser.parse_args()
    cards = [CARDS[name] for name in arguments.card or CARDS]
    results = [compiled(arguments.mesa.resolve(), card, arguments.model) for card in cards]
    print(
        "Each cell is a thread's 32-bit registers / spills / instructions. These are not times.\n"
    )
    print(f"| Kernel | {' | '.join(card.name for card in cards)} |\n|{'---|' * (1 + len(cards))}")
    for name in dict.fromkeys(name for found in results for name in found):
        cells = (" / ".join(map(str, found.get(name, "-"))) for found in results)
        print(f"| {name} | {' | '.join(cells)} |")
    for card, found in zip(cards, results, strict=True):
        print("", *(list(misses(card, found)) or [f"No misses on the {card.name}."]), sep="\n")


if __name__ == "__main__":
    main()
