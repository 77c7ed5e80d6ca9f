"""What a cuDNN header declares, with no interpretation."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple


class Version(NamedTuple):
    major: int
    minor: int
    patch: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}"


@dataclass(frozen=True)
class Type:
    """A type as written: `base` keeps its typedef name, and an array counts as a pointer."""

    base: str
    pointers: int = 0
    const: bool = False
    array: bool = False

    def __str__(self) -> str:
        qualifier = "const " if self.const and self.pointers else ""
        return qualifier + self.base + "*" * self.pointers

    @property
    def is_void_pointer(self) -> bool:
        return self.base == "void" and self.pointers == 1


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Type


@dataclass(frozen=True)
class Function:
    name: str
    result: Type
    parameters: tuple[Parameter, ...]
    deprecated: bool = False

    def __str__(self) -> str:
        parameters = ", ".join(f"{each.type} {each.name}" for each in self.parameters)
        return f"{self.result} {self.name}({parameters})"


@dataclass(frozen=True)
class Enumerator:
    name: str
    value: int
    deprecated: bool = False


@dataclass(frozen=True)
class Enum:
    name: str
    enumerators: tuple[Enumerator, ...]
    deprecated: bool = False


@dataclass(frozen=True)
class Header:
    """Every mapping is keyed by C name and keeps the header's order."""

    version: Version
    functions: Mapping[str, Function]
    enums: Mapping[str, Enum]
    handles: tuple[str, ...]
    structs: Mapping[str, tuple[Parameter, ...]]
    integer_typedefs: Mapping[str, str]
    constants: tuple[str, ...]
    macros: frozenset[str]
