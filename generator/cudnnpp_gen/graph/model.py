"""The graph API as data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Attribute:
    """One row of the attribute table. Each name is the C++ enumerator's."""

    name: str
    c_name: str
    field: str
    tag: str
    holds: str
    many: bool
    settable: bool


@dataclass(frozen=True)
class Field:
    type: str
    name: str
    default: str
    required: bool
    doc: str
    c_name: str

    @property
    def value_type(self) -> str:
        """Its type as a parameter."""
        if self.type.startswith("Required<"):
            return self.type.removeprefix("Required<").removesuffix(">")
        return "const Shape&" if self.type == "Shape" else self.type

    @property
    def declaration(self) -> str:
        return f"{self.type} {self.name}" + (f" = {self.default}" if self.default else "")


@dataclass(frozen=True)
class Getter:
    """One that `asks` calls cuDNN. Any other returns a field."""

    type: str
    name: str
    value: str
    asks: bool
    doc: str = ""
    parameter: str = ""
    default: str = ""


@dataclass(frozen=True)
class Kind:
    """The class of one kind of backend descriptor. cuDNN hands out those that are `returned`."""

    name: str
    c_name: str
    enumerator: str
    doc: str
    is_operation: bool
    constructible: bool
    returned: bool
    move_only: bool
    attributes: tuple[Attribute, ...]
    fields: tuple[Field, ...]
    positional: tuple[Field, ...]
    statements: tuple[str, ...]
    getters: tuple[Getter, ...]
    needs: frozenset[str]

    @property
    def has_defaults(self) -> bool:
        """Whether `{}` makes one. An operation with no tensor is never meant."""
        return bool(self.fields) and not self.is_operation and all(f.default for f in self.fields)


@dataclass(frozen=True)
class Graph:
    kinds: tuple[Kind, ...]

    @property
    def operations(self) -> tuple[Kind, ...]:
        return tuple(kind for kind in self.kinds if kind.is_operation)

    @property
    def others(self) -> tuple[Kind, ...]:
        return tuple(kind for kind in self.kinds if not kind.is_operation)


@dataclass(frozen=True)
class Label:
    """A label of a fused operation's parameter pack. `create` makes a C descriptor of its type."""

    name: str
    c_name: str
    enum: str
    type: str
    create: str


@dataclass(frozen=True)
class Untyped:
    """An attribute or label that keeps its C form, because `missing` is not known.

    An attribute's prefix gives its `owner`, if any kind has that prefix, and the rest is its `key`.
    """

    c_name: str
    missing: str
    owner: str = ""
    key: str = ""
