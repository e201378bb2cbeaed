"""Puts a learned function into a shader's text, and leaves all the rest as it is."""

from __future__ import annotations

import re

from ..base.errors import LearnedShaderError
from ..gpu.templates import render
from ..signature.domains.traced import Traced

_COMMENT = re.compile(r"//[^\r\n]*|/\*.*?\*/|\A\xef\xbb\xbf", re.DOTALL)
_OPENING = {
    "glsl": r"(?m)^[ \t]*#[ \t]*(version|extension)\b.*\n",
    "wgsl": r"\b(enable|requires)\s[^;]*;|(?m:^)\s*diagnostic\s*\([^;]*;",
    "godot": r"\b(shader_type|render_mode)\s[^;]*;",
}


class Splice:
    def __init__(self, text: str, domain: Traced, name: str) -> None:
        """`name` is the learned function's."""
        self._text, self._domain, self._name = text, domain, name
        self._language = domain.site.language.rstrip("34")
        # Every place in it is the same place in the text.
        self._code = _COMMENT.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text).replace(
            "\xa0", " "
        )

    @property
    def free_group(self) -> int:
        """For bindings, in WGSL."""
        return 1 + max(map(int, re.findall(r"@group\((\d)\)", self._code)), default=0)

    def spliced(self, learned: str, inside: str) -> str:
        """`learned` defines the function, and `inside` is the condition for calling it."""
        domain, name, language = self._domain, self._name, self._language
        head, redraws = self._head(domain.function, domain.site.line), domain.site.redraws
        values = {"name": name, "language": language, "redraws": redraws}

        def part(which: str) -> str:
            return render(
                "targets/in_place.jinja",
                part=which,
                head=" ".join(head[0][:-1].split()),
                function=domain.function,
                own=", ".join(domain.site.arguments),
                taken=", ".join(each.name for each in domain.ranges),
                inside=inside,
                learned=learned.strip(),
                **values,
            ).strip("\n")

        # It goes before the user's macros and uniforms, whose names could clash with its own.
        edits = [(top := self._top(), top, f"{part('learned')}\n\n")]
        if language == "godot":  # which cannot declare a function ahead
            edits.append((end := self._end(head.end()), end, f"\n\n{part('stand_in')}"))
        else:
            edits.append((head.start(), head.start(), f"{part('stand_in')}\n\n"))
        edits.append((*head.span("name"), f"{name}_original"))
        if redraws:
            edits.append((*self._head(redraws).span("name"), f"{name}_{redraws}"))
            edits.append((len(self._text), len(self._text), f"\n\n{part('pixel')}\n"))
        text, newline = self._text, "\r\n" if "\r\n" in self._text else "\n"
        for start, end, new in sorted(edits, key=lambda edit: edit[0])[::-1]:
            text = text[:start] + new.replace("\n", newline) + text[end:]
        return text

    def _head(self, name: str, line: int | None = None) -> re.Match[str]:
        """Up to its opening brace. Of several, the one whose brace is nearest that line."""
        start = (
            r"(?:@must_use\s+)?\bfn"
            if self._language == "wgsl"
            else r"(?:\b(?:high|medium|low)p\s+)?\b\w+"
        )
        rest = r"[^{};]*" if self._language == "wgsl" else r"[^{};#]*\)\s*"
        heads = list(re.finditer(rf"{start}\s+(?P<name>{name})\s*\({rest}\{{", self._code))
        if not heads:
            raise LearnedShaderError(
                f"The head of {name} in {self._domain.site.file} is made by a macro or split by "
                "a directive, so it cannot be replaced. Write it out, and train again."
            )
        return min(heads, key=lambda h: abs(1 + self._code.count("\n", 0, h.end()) - (line or 0)))

    def _end(self, start: int) -> int:
        depth = 1
        for brace in re.finditer("[{}]", self._code[start:]):
            if not (depth := depth + (1 if brace[0] == "{" else -1)):
                return start + brace.end()
        raise LearnedShaderError(f"The braces of {self._domain.function} do not pair up.")

    def _top(self) -> int:
        """The first code after all that must come first, and outside any #if."""
        code = self._code
        at = max((each.end() for each in re.finditer(_OPENING[self._language], code)), default=0)
        depth = 0
        for directive in re.finditer(r"(?m)^[ \t]*#[ \t]*(if|endif).*\n?", code):
            if directive.start() >= at and not depth:
                break
            depth += 1 if directive[1] == "if" else -1
            at = max(at, directive.end())
        first = len(code) - len(code[at:].lstrip())
        # Comments that touch that code are about it, unless they start the file.
        gap = self._text.replace("\r\n", " \n").rfind(
            "\n \n" if "\r\n" in self._text else "\n\n", at, first
        )
        after = self._text.find("\n", gap + 1) + 1
        is_in_comment = any(
            each.start() < after < each.end() for each in _COMMENT.finditer(self._text, 0, first)
        )
        return after if gap >= 0 and not is_in_comment else first
