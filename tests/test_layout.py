"""Each package imports only from those before it, and has no circle of imports inside."""

import ast
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from support import ROOT

ORDER = [
    *("base", "gpu", "glsl", "media", "codegen"),
    *("signature", "options", "checkpoint", "optim", "sampling", "metrics"),
    *("hosts", "targets", "kinds", "encodings", "mlp", "conv"),
    *("sources", "run", "materials", "in_place", "viewer", "cli"),
]
PACKAGE = ROOT / "learned_shader"


def name_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


MODULES = {name_of(path): path for path in PACKAGE.rglob("*.py")}


@cache
def imported_by(module):
    """Late imports count, and so do those that only a type checker makes."""
    path, found = MODULES[module], set()
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            found |= {each.name for each in node.names}
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            members = (f"{source}.{each.name}" for each in node.names)
            found |= {member if member in MODULES else source for member in members}
    return found & MODULES.keys()


def test_no_module_lies_loose():
    assert {path.name for path in PACKAGE.glob("*.py")} == {"__init__.py", "__main__.py"}
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(ORDER)


@pytest.mark.parametrize("package", ORDER)
def test_imports_point_one_way(package):
    allowed = set(ORDER[: ORDER.index(package) + 1])
    # Only the registry leads from one kind of model to another, or from a run to any.
    if package in ("conv", "sources", "run", "viewer"):
        allowed -= {"mlp", "conv", "encodings"} - {package}
    for path in (PACKAGE / package).rglob("*.py"):
        others = imported_by(name_of(path)) - {PACKAGE.name}
        assert {each.split(".")[1] for each in others} <= allowed, path


def test_no_imports_go_round_in_a_circle():
    graph = {module: imported_by(module) - {PACKAGE.name} for module in MODULES}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)


@pytest.mark.parametrize(("folder", "pattern"), [("tests", "*/test_*.py"), ("wgsl", "*/*")])
def test_tests_and_shaders_mirror_the_packages(folder, pattern):
    assert {path.parent.name for path in (ROOT / folder).glob(pattern)} <= {*ORDER, "release"}


def test_help_loads_neither_numpy_nor_wgpu():
    program = "import sys, learned_shader.cli.main; print({'numpy', 'wgpu'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
