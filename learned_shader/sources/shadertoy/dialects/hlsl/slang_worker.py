"""Calls Slang's compiler. It is a program of its own, so that a crash there takes nothing along.

It reads a folder and some lists of arguments as JSON, and prints what each list gave.
slangpy's own functions give no code, so this uses the C interface of the library that it installs.
"""

import ctypes
import json
import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any


def _library() -> Any:
    spec = find_spec("slangpy")
    assert spec
    files = Path(str(spec.origin)).parent.glob("*slang-compiler*")
    library = ctypes.CDLL(str(next(each for each in files if each.suffix != ".lib")))
    library.spCreateSession.restype = library.spCreateCompileRequest.restype = ctypes.c_void_p
    library.spGetDiagnosticOutput.restype = library.spGetEntryPointSource.restype = ctypes.c_char_p
    return library


def _compiled(library: Any, session: Any, arguments: list[str]) -> dict[str, str | None]:
    own = ctypes.c_void_p(library.spCreateCompileRequest(session))
    words = (ctypes.c_char_p * len(arguments))(*(each.encode() for each in arguments))
    result = library.spProcessCommandLineArguments(own, words, len(words)) or library.spCompile(own)
    code = None if result < 0 else library.spGetEntryPointSource(own, 0)
    said = library.spGetDiagnosticOutput(own) or b""
    return {"said": said.decode(errors="replace"), "code": code and code.decode(errors="replace")}


def main() -> None:
    request, library, results = json.load(sys.stdin), _library(), []
    session = ctypes.c_void_p(library.spCreateSession(None))
    os.chdir(request["folder"])
    for at, arguments in enumerate(request["runs"]):
        results.append(_compiled(library, session, arguments))
        if not results[-1]["code"]:
            break
        # Slang crashes if it is asked this of code with errors.
        _compiled(library, session, [*arguments, "-no-codegen", "-reflection-json", f"{at}.json"])
    print("\n" + json.dumps(results))


if __name__ == "__main__":
    main()
