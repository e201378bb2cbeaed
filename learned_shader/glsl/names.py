"""What the names in a shader stand for."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from .body import Body, Shared, Statements
from .errors import GlslError, UnusableError
from .types import BOOL, TYPES, VOID, Type
from .values import Value, constant


@dataclass(frozen=True)
class Environment:
    """What the host gives a shader. The shader's own names hide any of it."""

    code: str  # GLSL that comes first
    entry: str  # a function in it, with no parameters and no result
    uniforms: Mapping[str, Type]  # that need no declaration
    given: Collection[str]  # uniforms that the host sets, whatever they are declared to start as
    refusal: Callable[[str], str | None] = lambda _: None  # why it has no such name


@dataclass(eq=False)
class Function:
    name: str
    wgsl: str
    body: Body
    result: Type = VOID
    parameters: tuple[Type, ...] = ()
    directions: tuple[str, ...] = ()  # in, out or inout
    labels: tuple[str, ...] = ()  # the parameters' names, once it is defined
    defined: bool = False
    line: int = 0  # of its opening brace
    unusable: UnusableError | None = None
    # Each with the line where it first does so.
    calls: dict[Function, int] = field(default_factory=dict)
    reads: dict[str, int] = field(default_factory=dict)  # uniforms
    uneven_calls: set[Function] = field(default_factory=set)  # see `Body.is_uneven`


class Names:
    def __init__(self, environment: Environment, constants: Collection[int] = ()) -> None:
        self.environment = environment
        self.shared = Shared()
        # Variables that start as a table, by the `id` of their declarator, and those of them that
        # an earlier translation found never to change.
        self.table_variables: dict[int, tuple[Function | None, str]] = {}
        self.constants = constants
        self.functions: dict[str, dict[tuple[Type, ...], Function]] = {}
        # Functions that take something with no type here, such as a shadow map.
        self.unusable: dict[str, UnusableError] = {}
        self.uniforms: dict[str, Value] = {}  # with the inputs from a vertex shader
        self.varyings: set[str] = set()
        self.initialised: set[str] = set()  # the uniforms that the shader gives a value
        self.defaults: dict[str, list[float]] = {}  # those values, if they are constant
        self.outputs: list[Value] = []
        self.declarations: Statements = []  # of structs and global variables, in WGSL
        truths = {"true": constant(BOOL, True), "false": constant(BOOL, False)}
        self._scopes: ChainMap[str, Value | Type] = ChainMap({}, {**TYPES, **truths})
        self._serial = 0

    def serial(self) -> int:
        self._serial += 1
        return self._serial

    def find(self, name: str) -> Value | Type | None:
        return self._scopes.get(name)

    def resolve(self, name: str, line: int) -> Value | Type | None:
        """As `find`, but a uniform of the host's that was not declared is declared now."""
        meaning = self.find(name)
        if meaning is None and name in self.environment.uniforms:
            type = self.environment.uniforms[name]
            return self.uniforms.get(name) or self.uniform(str(name), type, line)
        return meaning

    def uniform(self, name: str, type: Type, line: int) -> Value:
        if name not in self.uniforms:
            self.uniforms[name] = Value(type, f"uniform_{name}")
            self.declarations.append((f"var<private> uniform_{name}: {type.wgsl};", line))
        if (known := self.uniforms[name].type) != type:
            raise GlslError(f"`{name}` is already a uniform, of the type {known}")
        return self.uniforms[name]

    def declare(self, name: str, meaning: Value | Type) -> None:
        if name in self._scopes.maps[-1]:
            raise GlslError(f"`{name}` is a keyword")
        if name in self._scopes.maps[0]:
            raise GlslError(f"`{name}` is already declared")
        self._scopes[name] = meaning

    @contextmanager
    def scope(self) -> Iterator[None]:
        self._scopes = self._scopes.new_child()
        try:
            yield
        finally:
            self._scopes = self._scopes.parents
