"""Finds the pass of a ShaderLab file that draws its picture, with its properties and its states."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .....glsl.errors import GlslError
from .....glsl.tokens import Token
from .....hosts.unity import UNITY_MODES, UNITY_STATES

_STARTS = {f"{kind}{part}" for kind in ("CG", "HLSL") for part in ("PROGRAM", "INCLUDE")}
_PROPERTY = re.compile(
    r'((?:\[[^\]]*\])*)([A-Za-z_]\w*)\("[^"]*",(\w+)(?:\(([^)]*)\))?\)=(\([^)]*\)|"\w*"|[-+.\d]+)'
)
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?")
_OTHER_PASSES = re.compile(
    r'"LightMode" = "(ShadowCaster|Meta|Depth\w+|\w*MotionVectors|Scene\w+|Picking|\w+GBuffer)"',
    re.I,
)


class Property(NamedTuple):
    attributes: str
    type: str  # in lower case
    ends: list[float]  # of a range
    numbers: list[float]
    image: str  # the name of a texture's default

    def has(self, attribute: str) -> bool:
        return f"[{attribute}]" in self.attributes


@dataclass
class Block:
    name: str  # in lower case
    line: int = 0
    words: list[str] = field(default_factory=list)  # its own, and those of its tags
    blocks: list[Block] = field(default_factory=list)
    # The first and the last line of each piece of code, by the word that starts it.
    codes: list[tuple[str, int, int]] = field(default_factory=list)


class ShaderLab:
    def __init__(self, tokens: Sequence[Token]) -> None:
        top = _parsed(tokens)
        if top.words[:1] != ["Shader"] or not top.blocks:
            raise GlslError("there is no `Shader` block, as Unity has, nor Godot's `shader_type`")
        listed = "".join(w for b in top.blocks[0].blocks if b.name == "properties" for w in b.words)
        self.properties = {
            name: Property(attributes, type.lower(), _numbers(ends), _numbers(own), own.strip('"'))
            for attributes, name, type, ends, own in _PROPERTY.findall(listed)
        }
        self._around = _drawing(top.blocks[0])
        self.line = self._around[-1].line
        pieces = [piece for block in self._around for piece in block.codes]
        programs = [each for each in pieces if each[0].endswith("PROGRAM")]
        if not programs:
            raise GlslError("this pass has no CGPROGRAM or HLSLPROGRAM", self.line)
        # The lines of its program, after those of what that includes.
        self.spans = [each[1:] for each in pieces if each not in programs] + [programs[-1][1:]]

    @property
    def is_sky(self) -> bool:
        tags = '"PreviewType" = "Skybox"|"RenderType" = "(Background|Skybox)"'
        return any(re.search(tags, " ".join(each.words)) for each in self._around)

    def modes(self) -> Iterator[str]:
        """An inner block's take the place of an outer one's."""
        found: dict[str, str] = {}
        for block in self._around:
            text = " ".join(block.words)
            for key, value in re.findall(r'("(?:Queue|RenderType)") = ("[^"]*")', text):
                found[key] = f"{key} = {value}"
            for key, choices in UNITY_STATES.items():
                word = rf"(?:\[ \w+ \]|(?:{choices.replace(' ', '|')}|Off)\b)"
                for rest in re.findall(rf"(?i)\b{key}((?: (?:, )?{word})+)", text):
                    parts = re.findall(rf"(?i){word}|,", rest)
                    named = (self._word(each, choices.split()) for each in parts)
                    found[key] = " ".join([key, *named]).replace(" ,", ",")
        return (each for each in found.values() if re.fullmatch(UNITY_MODES, each))

    def _word(self, written: str, choices: Sequence[str]) -> str:
        if own := self.properties.get(written.strip("[ ]")):
            return dict(enumerate(choices)).get(int(sum(own.numbers[:1])), "")
        return next((each for each in choices if each.lower() == written.lower()), written)

    def keywords(self) -> Iterator[str]:
        """Those that its properties' defaults switch on."""
        for name, each in self.properties.items():
            number, upper = int(sum(each.numbers[:1])), name.upper()
            if toggle := re.search(r"\[(?:Material)?Toggle(Off)?(?:\((\w+)\))?\]", each.attributes):
                if bool(number) != bool(toggle[1]):
                    yield toggle[2] or f"{upper}_{'OFF' if toggle[1] else 'ON'}"
            elif choices := re.search(r"\[KeywordEnum\(([^)]*)\)\]", each.attributes):
                yield from (f"{upper}_{own.upper()}" for own in choices[1].split(",")[number:][:1])


def _numbers(text: str) -> list[float]:
    return list(map(float, _NUMBER.findall(text)))


def _parsed(tokens: Sequence[Token]) -> Block:
    opened, stream = [Block("")], iter(tokens)
    for token in stream:
        block = opened[-1]
        if token.text in _STARTS:
            end = next((each for each in stream if each.text in ("ENDCG", "ENDHLSL")), None)
            if not end:
                raise GlslError(f"this {token.text} never ends", token.line)
            block.codes.append((token.text, token.line, end.line))
        elif token.text == "{":
            opened.append(Block("".join(block.words[-1:]).lower(), token.line))
            block.blocks.append(opened[-1])
        elif token.text == "}" and opened[1:]:
            closed = opened.pop()
            opened[-1].words += closed.words if closed.name == "tags" else []
        else:
            block.words.append(token.text)
    if opened[1:]:
        raise GlslError("this block is never closed", opened[-1].line)
    return opened[0]


def _drawing(shader: Block) -> list[Block]:
    """The blocks from the shader down to the pass. That of HDRP is taken last."""
    around = [shader, *(each for each in shader.blocks if each.name == "category")][:2]
    choices = [each for each in around[-1].blocks if each.name == "subshader"]
    if not choices:
        raise GlslError("this shader has no SubShader", shader.line)
    chosen = min(choices, key=lambda each: '"HDRenderPipeline"' in each.words)
    for block in (each for each in chosen.blocks if each.name == "grabpass"):
        raise GlslError(
            "`GrabPass` reads the screen, which a learned shader cannot. `filter train` learns "
            "what a shader does to any picture",
            block.line,
        )
    passes = [each for each in chosen.blocks if each.name == "pass"]
    passes = [each for each in passes if not _OTHER_PASSES.search(" ".join(each.words))]
    if passes[1:]:
        raise GlslError(
            "this is a second pass, and only one can be learned. Give each a shader of its own",
            passes[1].line,
        )
    return [*around, chosen, *passes]
