"""Has Slang compile one stage of an HLSL shader, and makes its GLSL plain."""

from __future__ import annotations

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from .....base.errors import LearnedShaderError
from .....glsl.errors import GlslError
from .....glsl.outline import renamed, split, texts, tokens_in, top_level, variables_in
from .....glsl.tokens import Token, lines_of
from .....gpu.templates import render
from .....hosts.host import Host

_SECONDS = 120
_OWN_LINE = 10**8  # where the library starts, so that no line of it is taken for the user's
# With these Slang would read other files. They mean nothing in HLSL.
_IMPORTING = ("import", "__import", "__include", "implementing", "module", "__exported")
_IMAGES = {f"texture{shape}": f"sampler{shape}" for shape in ("2D", "3D", "Cube")}
# Slang writes HLSL's remainder, which has the sign of the left side, as GLSL's `mod`.
REMAINDERS = "".join(
    f"{type} gl_Remainder({type} a, {other} b) {{ return a - b * trunc(a / b); }}"
    for type in ("float", "vec2", "vec3", "vec4")
    for other in {type: 0, "float": 0}
)


class Stage(NamedTuple):
    """Each uniform has its own name, and each input and output that of its semantic."""

    tokens: list[Token]
    inputs: Mapping[str, str]  # for each semantic, what the shader calls it
    outputs: Mapping[str, str]


def compiled(tokens: Sequence[Token], entries: Mapping[str, str], host: Host) -> dict[str, Stage]:
    """`tokens` are preprocessed, and `entries` has a function for each stage."""
    if not find_spec("slangpy"):
        raise GlslError(
            "HLSL needs the compiler Slang, which the extra `hlsl` has. Install it with "
            "`pip install slangpy`"
        )
    names = set(texts(tokens))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "shader.hlsl").write_text(_source(tokens, names), "utf-8")
        runs = [
            ["shader.hlsl", "-entry", entry, "-stage", stage, "-target", "glsl"]
            for stage, entry in entries.items()
        ]
        results = _run(folder, runs)
        if not results[-1]["code"] and re.search("ambiguous ref|conflicting", results[-1]["said"]):
            # In HLSL a loop's counter outlives it, but Microsoft's compilers let another hide it.
            results = _run(folder, [["-lang", "slang", *each] for each in runs])
        if not results[-1]["code"]:
            raise _error(results[-1]["said"], tokens, host)
        reflections = [
            json.loads(Path(folder, f"{at}.json").read_bytes()) for at in range(len(runs))
        ]
    return {
        stage: _stage(result["code"], reflection["entryPoints"][0], names)
        for stage, result, reflection in zip(entries, results, reflections, strict=True)
    }


def _source(tokens: Sequence[Token], names: set[str]) -> str:
    lines = [f"#line {_OWN_LINE}", render("hosts/hlsl_library.hlsl", names=names)]
    for line, own in groupby(_with_late_constants(tokens), lambda token: token.line):
        words = (f"{word}_" if word in _IMPORTING else word for word in texts(own))
        # Nothing is computed in 16 bits.
        words = (re.sub(r"^(?:half|fixed|min1[06]float)(?=\d?(x\d)?$)", "float", w) for w in words)
        words = (re.sub(r"^([\d.]+(?:e[-+]?\d+)?)h$", r"\1f", word) for word in words)
        words = (re.sub(r"^0+(?=\d+\.)", "", word) for word in words)  # which are not octal
        code = " ".join(words).replace(": :", "::").replace("#", "@")
        lines += [f"#line {line or _OWN_LINE}", code]
    return "\n".join(lines) + "\n"


def _with_late_constants(tokens: Sequence[Token]) -> Iterator[Token]:
    """Slang must work a constant out by itself, and cannot through most functions."""
    for item in top_level(tokens):
        words = texts(item)
        is_late = words[-1] == ";" and {*words[:2]} == {"static", "const"} and "int" not in words[2]
        yield from (
            each for at, each in enumerate(item) if not is_late or at > 1 or each.text != "const"
        )


def _run(folder: str, runs: list[list[str]]) -> Any:
    try:
        child = subprocess.run(
            [sys.executable, "-P", str(Path(__file__).with_name("slang_worker.py"))],
            input=json.dumps({"folder": folder, "runs": runs}).encode(),
            capture_output=True,
            timeout=_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise GlslError(f"Slang did not compile it within {_SECONDS} seconds") from None
    if child.returncode:
        said = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise LearnedShaderError(f"Slang failed, with exit status {child.returncode}. {said}")
    return json.loads(child.stdout.splitlines()[-1])


def _error(said: str, tokens: Sequence[Token], host: Host) -> GlslError:
    """The first, unless a later one is of something that no learned shader can read."""
    errors = []
    for block in re.findall(r"(?ms)^(?:fatal )?error\b.*?(?=^(?:error|warning|fatal)|\Z)", said):
        place, detail = re.search(r"shader\.hlsl:(\d+)", block), re.search(r"\^+ (.+)", block)
        line = int(place[1]) if place and int(place[1]) < _OWN_LINE else None
        problem = (detail[1] if detail else block.partition("\n")[0].partition(": ")[2]).rstrip(".")
        unknown = re.findall(r"^undefined identifier '(\w+)'", problem)
        # A macro of the host's that is missing shows as a syntax error.
        unknown += (each.text for each in tokens if each.line == line and each.text.isupper())
        for refusal in filter(None, map(host.refusal, unknown)):
            return GlslError(refusal, line)
        errors.append(GlslError(f"Slang cannot compile this: {problem}", line))
    return errors[0] if errors else GlslError(f"Slang cannot compile it: {said[:200]}")


def _stage(code: str, entry: Mapping[str, Any], names: set[str]) -> Stage:
    inputs = dict(_semantics(entry.get("parameters", []), "varyingInput"))
    results = [*entry.get("parameters", []), *filter(None, [entry.get("result")])]
    outputs = dict(_semantics(results, "varyingOutput"))
    tokens: list[Token] = []
    new = {"mod": "gl_Remainder", "sampler": "int", **_IMAGES}
    blocks = set()
    for item in top_level(_placed(code)):
        words, variables = texts(item), variables_in(item)
        if "uniform" in words and "{" in words:
            blocks.add(words[-2])
            members = item[words.index("{") + 1 : words.index("}")]
            for each in (v for m in top_level(members) for v in variables_in(m)):
                new[each.name] = _own_name(each.name, names)
                tokens += tokens_in(f"uniform {each.declared_as(each.name)};", each.line)
        elif words[0] != "layout" or variables:
            tokens += item
        for each in variables:
            own = inputs if "in" in each.qualifiers else outputs
            if each.location in own:
                new[each.name] = ("gl_Out_" if own is outputs else "gl_In_") + own[each.location][0]
            elif "uniform" in each.qualifiers:
                new[each.name] = _own_name(each.name, names)
    plain = renamed(list(_unwrapped(tokens, blocks)), new)
    return Stage(plain, dict(inputs.values()), dict(outputs.values()))


def _placed(code: str) -> Iterator[Token]:
    """With the lines of the HLSL."""
    shift, is_own = 0, False
    for line in lines_of(code):
        if texts(line[:2]) == ["#", "line"]:
            shift = int(line[2].text) - line[0].line - 1
            is_own = int(line[2].text) < _OWN_LINE
        elif line[0].text != "#":
            yield from (each._replace(line=each.line + shift if is_own else 0) for each in line)


def _semantics(
    variables: Sequence[Any], kind: str, first: int = 0
) -> Iterator[tuple[int, tuple[str, str]]]:
    """For each location, its semantic and its name."""
    for each in variables:
        bindings = each.get("bindings", [each.get("binding", {})])
        for at in (first + own["index"] for own in bindings if own.get("kind") == kind):
            if "fields" in each["type"]:
                yield from _semantics(each["type"]["fields"], kind, at)
            else:
                semantic = f"{each.get('semanticName', '')}{each.get('semanticIndex', 0)}"
                yield at, (semantic, each.get("name", semantic))


def _own_name(mangled: str, names: set[str]) -> str:
    stem = mangled.rpartition("_")[0]
    return next((each for each in (stem, stem[1:], f"{stem}_") if each in names), mangled)


def _unwrapped(tokens: Sequence[Token], blocks: set[str]) -> Iterator[Token]:
    """Without a block's name before a uniform, or a sampler's state beside its image."""
    at, words = 0, texts(tokens)
    while at < len(tokens):
        if words[at] in blocks:
            at += 2
        elif words[at] in _IMAGES.values() and words[at + 1] == "(":
            image = split(tokens[at + 2 : at + 64], ",")[0]
            yield from image
            at = words.index(")", at + 2 + len(image)) + 1
        else:
            yield tokens[at]
            at += 1
